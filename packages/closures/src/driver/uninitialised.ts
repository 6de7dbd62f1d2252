import { currentFrames } from "./call-site.ts";
import type { Position } from "./inspector.ts";
import { scriptSyntax } from "./script-syntax.ts";
import type { Script } from "./scripts.ts";
import { contains, type Node } from "./syntax.ts";

/** From version 22, reading such a variable from a scope throws. Before that it reads as `undefined`. */
const HIDES_UNINITIALISED = Number.parseInt(process.versions.node, 10) < 22;

const NEVER_UNDEFINED = /^(Literal|TemplateLiteral|(Object|Array|New|Binary|Function|ArrowFunction|Class)Expression)$/;

/** Whether a variable that reads as `undefined` is in truth a `let`, `const` or class whose declaration has not run. */
export function isUninitialised(name: string, script: Script, position: Position): boolean {
  if (!HIDES_UNINITIALISED || script.packageFolder) return false;
  const syntax = scriptSyntax(script);
  const fn = syntax?.functionAt(position);
  const variable = fn && syntax!.variableAround(fn, name);
  const definition = variable?.defs[0];
  if (!syntax || !definition) return false;
  if (definition.type === "ClassName") return true;
  if (definition.type !== "Variable" || definition.parent.kind === "var") return false;
  const declarator = definition.node as Node & { type: "VariableDeclarator" };
  const isFixed = definition.parent.kind === "const" && declarator.id.type === "Identifier";
  if (isFixed && NEVER_UNDEFINED.test(declarator.init?.type ?? "")) return true;
  // Otherwise only the stack can tell: the block that declares it is running, and has not got that far.
  const block = variable.scope.block as Node;
  const frame = currentFrames(Infinity).findLast(candidate => {
    if (candidate.getFileName() !== script.url && candidate.getFileName() !== script.file) return false;
    const at = {
      ...position,
      lineNumber: candidate.getLineNumber()! - 1,
      columnNumber: candidate.getColumnNumber()! - 1,
    };
    const [offset, running] = [syntax.offsetOf(at), syntax.functionAt(at)];
    return (
      contains(block, offset) &&
      offset < declarator.end &&
      (running ?? syntax.tree.program) === (variable.scope.variableScope.block as Node)
    );
  });
  return frame !== undefined;
}
