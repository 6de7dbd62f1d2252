import type * as Estree from "estree";
import type { ClassRegistry } from "#records";

/** A node of the syntax that the driver parsed. `start` is its offset in the function's text. */
export type Syntax<Type extends Estree.Node["type"] = Estree.Node["type"]> = Extract<Estree.Node, { type: Type }>;

export type FunctionSyntax = Syntax<"FunctionExpression" | "FunctionDeclaration" | "ArrowFunctionExpression">;

export const offsetOf = (node: Estree.Node): number => (node as unknown as { start: number }).start;

/** All that the compiler knows of the user's program, besides the values that it is given. */
export interface Program extends ClassRegistry {
  /** Nothing for a function that was not shipped as text, such as a package's. */
  syntaxOf(fn: object): FunctionSyntax | Syntax<"ClassExpression"> | undefined;
  /** What a function's free names mean, where they are not globals. They never change. */
  variablesOf(fn: object): ReadonlyMap<string, unknown> | undefined;
  /** Where an offset in a function's text lies, as a stack frame would say it. */
  placeOf(fn: object, offset: number): string | undefined;
  /** Whether nothing changes an object, or what it holds, while a task runs. */
  isConstant(value: object): boolean;
  /** The prototypes of the user's classes. */
  prototypes(): object[];
  /** The shipped class whose text holds a function, or the function itself if it is one. */
  classOf(fn: object): { prototype: object } | undefined;
  /** The name of every getter and setter that the user's code defines. */
  accessorNames(): ReadonlySet<string>;
}
