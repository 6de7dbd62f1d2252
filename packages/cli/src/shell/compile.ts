import { createRequire } from "node:module";
import { Recoverable } from "node:repl";
import { type ImportDeclaration, type Node, type Program, parse } from "acorn";
import type { TransformFailure } from "esbuild";

// Ctrl-C reaches the whole process group, and would end the helper process that esbuild otherwise keeps for good.
process.env.ESBUILD_WORKER_THREADS = "0";
const { transformSync }: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");

/** Synchronous, because the REPL takes the next line of a paste at once. */
function stripTypes(code: string): string {
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  return transformSync(code, { loader: "ts", target: `node${process.versions.node}`, tsconfigRaw }).code;
}

/** As in Node's own REPL, input in braces is an object if it can be, and otherwise a block. */
function toJavaScript(code: string): string {
  const readings = /^\s*\{.*\}\s*$/s.test(code) ? [`(${code.trim()})`, code] : [code];
  let mistake = "";
  for (const reading of readings) {
    try {
      return stripTypes(reading);
    } catch (error) {
      mistake = (error as TransformFailure).errors?.[0].text ?? (error as Error).message;
    }
  }
  const error = new SyntaxError(mistake);
  const inTemplate = mistake === "Unterminated string literal" && code.includes("`");
  throw inTemplate || /end of file|multi-line comment/.test(mistake) ? new Recoverable(error) : error;
}

/** The REPL runs scripts, which have only `import()`. With `var`, a pasted import may name what is there already. */
function asAssignments({ source, specifiers, attributes }: ImportDeclaration, code: string): string {
  const textOf = ({ start, end }: { start: number; end: number }): string => code.slice(start, end);
  const options = attributes.length ? `, { with: { ${attributes.map(textOf).join()} } }` : "";
  // The session's own library, which need not be installed in the current folder.
  const module = source.value === "hibana" ? "globalThis.hibana" : `await import(${textOf(source)}${options})`;
  const bindings = specifiers.map(specifier => {
    const { name } = specifier.local;
    if (specifier.type === "ImportNamespaceSpecifier") return `var ${name} = ${module};`;
    return `var { ${specifier.type === "ImportSpecifier" ? textOf(specifier.imported) : "default"}: ${name} } = ${module};`;
  });
  return bindings.join(" ") || `void ${module};`;
}

/** A `var` of one of these names would replace it for hibana too, or be ignored. */
const NODE_GLOBALS = new Set(Object.getOwnPropertyNames(globalThis));

/** Only a `var` can be declared again, as one does to mend a line. */
function redeclarable(statement: Program["body"][number], textOf: (node: Node) => string): string {
  const isFree = (id: Node): boolean =>
    !textOf(id)
      .match(/[\w$]+/g)
      ?.some(name => NODE_GLOBALS.has(name));
  if (statement.type === "ClassDeclaration" && isFree(statement.id)) {
    return `var ${statement.id.name} = ${textOf(statement)};`;
  }
  const isLexical = statement.type === "VariableDeclaration" && ["const", "let"].includes(statement.kind);
  if (!isLexical || !statement.declarations.every(({ id }) => isFree(id))) return textOf(statement);
  return `var ${statement.declarations.map(each => textOf(each) + (each.init ? "" : " = undefined")).join(", ")};`;
}

/**
 * Turns what was typed, TypeScript or JavaScript, into a script for Node's REPL. A call that ends it is awaited, so that
 * `rdd.count()` shows a number and not a pending promise. Throws a `Recoverable` if there is more to come.
 */
export function compile(input: string): string {
  const code = toJavaScript(input);
  const options = {
    ecmaVersion: "latest",
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
  } as const;
  const { body } = parse(code, options);
  const statements = body.map(statement => {
    if (statement.type === "ImportDeclaration") return asAssignments(statement, code);
    const text = redeclarable(statement, ({ start, end }) => code.slice(start, end));
    const isCall = statement.type === "ExpressionStatement" && statement.expression.type === "CallExpression";
    return isCall && statement === body.at(-1) ? `await ${text}` : text;
  });
  return `${statements.join("\n")}\n`;
}
