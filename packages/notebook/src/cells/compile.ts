import { createRequire } from "node:module";
import type { TransformFailure, TransformOptions, TransformResult } from "esbuild";
import { asCellFunction } from "./rewrite.ts";

// Ctrl-C reaches the whole process group, and would end the helper process that esbuild otherwise keeps for good.
process.env.ESBUILD_WORKER_THREADS = "0";
const { transformSync }: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");

/** The input stops in the middle of a statement, so a prompt should ask for more. */
export class IncompleteInput extends SyntaxError {}

export interface CompiledCell {
  /** A script whose value is a `CellFunction`. */
  code: string;
  sourceMap: string;
  /** The globals of Node that this cell or an earlier one has declared for itself. */
  shadowed: string[];
}

const NODE_GLOBALS = new Set(Object.getOwnPropertyNames(globalThis));

/** The variable that stands for one of Node's globals once a cell has declared it. hibana still needs the real one. */
export const standInFor = (name: string): string => `${name}$`;

/** Synchronous, because the shell takes the next line of a paste at once. */
function transform(code: string, options: TransformOptions): TransformResult {
  // `using` becomes `var` and `try`, so that its names are globals too.
  const supported = { using: false };
  return transformSync(code, { target: `node${process.versions.node}`, supported, sourcemap: true, ...options });
}

const withSourceMap = (code: string, map: string): string =>
  `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString("base64")}`;

function syntaxError(failure: TransformFailure, input: string): SyntaxError {
  const { text, location } = failure.errors?.[0] ?? { text: failure.message };
  const message = location && input.trim().includes("\n") ? `${text}, in line ${location.line}` : text;
  const inTemplate = text === "Unterminated string literal" && input.includes("`");
  return new (inTemplate || /end of file|multi-line comment/.test(text) ? IncompleteInput : SyntaxError)(message);
}

/** As in Node's own REPL, input in braces is an object if it can be, and otherwise a block. */
function toJavaScript(input: string, sourcefile: string): TransformResult {
  const readings = /^\s*\{.*\}\s*$/s.test(input) ? [`(${input})`, input] : [input];
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  let failure: unknown;
  for (const reading of readings) {
    try {
      return transform(reading, { loader: "ts", tsconfigRaw, sourcefile, banner: ";" });
    } catch (error) {
      failure = error;
    }
  }
  throw syntaxError(failure as TransformFailure, input);
}

/** Compiles TypeScript or JavaScript. `file` is its name in stacks. */
export function compile(input: string, file: string, shadowedBefore: string[]): CompiledCell {
  const plain = toJavaScript(input, file);
  const { text, declared } = asCellFunction(plain.code);
  const shadowed = [...new Set([...shadowedBefore, ...declared.filter(name => NODE_GLOBALS.has(name))])];
  const code = withSourceMap(text, plain.map);
  if (shadowed.length === 0) return { code, sourceMap: plain.map, shadowed };
  const renamed = transform(code, { define: Object.fromEntries(shadowed.map(name => [name, standInFor(name)])) });
  return { code: withSourceMap(renamed.code, renamed.map), sourceMap: renamed.map, shadowed };
}
