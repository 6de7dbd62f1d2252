import { type Program, parse } from "acorn";

/** Puts `await` before a call that ends the input, so that `rdd.count()` shows a number and not a pending promise. */
export function awaitLastCall(code: string): string {
  let program: Program;
  try {
    program = parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true });
  } catch {
    // The REPL reports the mistake, or asks for the rest.
    return code;
  }
  const last = program.body.at(-1);
  if (last?.type !== "ExpressionStatement" || last.expression.type !== "CallExpression") return code;
  return `${code.slice(0, last.start)}await ${code.slice(last.start)}`;
}
