import type { Label } from "../ir/nodes.ts";
import { type FunctionSyntax, offsetOf, type Syntax } from "../program.ts";
import type { Attempt } from "../values/attempt.ts";
import type { Cell, Known, Site, Value } from "../values/value.ts";

/** One inlined call of a function. */
export interface Activation {
  /** The shipped function whose text it is a part of, and whose captured variables it therefore sees. */
  owner: Known;
  site: Site;
  /** Adds the code of `return`. */
  exit?(value: Value): never;
  /** In a generator. */
  yield?(value: Value): void;
  /** In the constructor of a class that extends another: `super(…)`. */
  construct?(args: Value[]): void;
}

interface Variable {
  /** Nothing until its declaration has been reached. */
  cell?: Cell;
  isConst: boolean;
}

/** The names of a block or a function, and where `break` and `continue` lead from there. */
export class Scope {
  readonly activation: Activation;
  readonly variables: Map<string, Variable> = new Map();
  breakTo: Label | undefined;
  continueTo: Label | undefined;
  /** The labelled statements that it lies in. */
  labels: { name: string; breakTo: Label; continueTo?: Label; loopBody?: Syntax }[] = [];
  readonly #outer: Scope | undefined;

  constructor(outer: Scope | undefined, activation: Activation = outer!.activation) {
    this.#outer = outer;
    this.activation = activation;
    if (activation === outer?.activation)
      ({ breakTo: this.breakTo, continueTo: this.continueTo, labels: this.labels } = outer);
  }

  find(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.#outer?.find(name);
  }

  siteOf(node: Syntax): Site {
    return `${this.activation.site}/${offsetOf(node)}-${(node as unknown as { end: number }).end}`;
  }
}

/** The parts of the language need one another, as its grammar does. They meet here. */
export interface Evaluator {
  readonly attempt: Attempt;
  expression(node: Syntax, scope: Scope): Value;
  /** The value of a function that is written in the scope. */
  closure(node: FunctionSyntax, scope: Scope): Value;
  invoke(fn: Value, self: Value, args: Value[], site: Site): Value;
}

const FUNCTION_TYPES = ["FunctionExpression", "FunctionDeclaration", "ArrowFunctionExpression"];

function addNodes(part: unknown, nodes: Syntax[]): void {
  if (typeof part !== "object" || part === null || FUNCTION_TYPES.includes((part as Syntax).type)) return;
  if ("type" in part) nodes.push(part as Syntax);
  for (const child of Object.values(part)) addNodes(child, nodes);
}

/** Every attempt, and every copy of an inlined function, asks about the same syntax. */
const nodesByRoot = new WeakMap<Syntax, Syntax[]>();

/** The nodes of some types within a function's own body, and not within the functions that it holds. */
export function nodesWithin<Type extends Syntax["type"]>(node: Syntax, ...types: Type[]): Syntax<Type>[] {
  let nodes = nodesByRoot.get(node);
  if (!nodes) {
    nodesByRoot.set(node, (nodes = []));
    addNodes(node, nodes);
  }
  return nodes.filter((each): each is Syntax<Type> => types.includes(each.type as Type));
}
