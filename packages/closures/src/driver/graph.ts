import { HibanaError } from "#base";
import type { Ref, ShippedNode } from "../format.ts";
import { digest } from "./digest.ts";

/** How the walk came to a value. */
export interface Place {
  from: Place | undefined;
  /** What to add to the path, such as ` -> name` or `.key`. */
  step: string;
  /** The object or function that the step was taken from. */
  holder?: unknown;
}

/** A node of the graph, and how it was first reached. */
export interface Visit extends Place {
  index: number;
  value: unknown;
  node: ShippedNode | undefined;
  /** The visits that it refers to. */
  edges: Visit[];
}

const MAX_PATH_STEPS = 24;

export function pathOf(place: Place): string {
  const steps: string[] = [];
  for (let at: Place | undefined = place; at; at = at.from) steps.push(at.step);
  steps.reverse();
  if (steps.length > MAX_PATH_STEPS) steps.splice(MAX_PATH_STEPS / 2, steps.length - MAX_PATH_STEPS, " … ");
  return steps.join("");
}

export function stepTo(key: PropertyKey): string {
  if (typeof key !== "string" || /^\d+$/.test(key)) return `[${String(key)}]`;
  return /^[\w$]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** A value that cannot travel. */
export class Refusal extends HibanaError {
  readonly #what: string;
  readonly #place: Place;

  constructor(what: string, place: Place, cure: string) {
    super(`Cannot ship ${what}: ${pathOf(place)}. ${cure}`);
    this.#what = what;
    this.#place = place;
  }

  get place(): Place {
    return this.#place;
  }

  withCure(cure: string): Refusal {
    return new Refusal(this.#what, this.#place, cure);
  }

  /** The value and the way to it, without the cure. */
  get subject(): string {
    return `${this.#what}: ${pathOf(this.#place)}`;
  }
}

/** The nodes of one shipment. Values wait in a queue to be described, so that no depth of data overflows the stack. */
export class Graph {
  readonly visits: Visit[] = [];
  readonly primitives: unknown[] = [];
  readonly #byValue = new Map<unknown, Visit>();
  readonly #queue: Visit[] = [];
  #described = 0;
  /** Called before a value gets a node. */
  onNewValue: (value: unknown) => void = () => {};

  find(value: unknown): Visit | undefined {
    return this.#byValue.get(value);
  }

  /** The reference to `value`, which is reached from `from` by `step`. */
  ref(value: unknown, from: Visit | undefined, step: string): Ref {
    const type = typeof value;
    if (value === null || (type !== "object" && type !== "function" && type !== "symbol")) {
      return ~(this.primitives.push(value) - 1);
    }
    let visit = this.#byValue.get(value);
    if (!visit) {
      this.onNewValue(value);
      visit = this.add(undefined, from, step, value);
      this.#byValue.set(value, visit);
      this.enqueue(visit);
    } else {
      from?.edges.push(visit);
    }
    return visit.index;
  }

  /** Adds a node that needs no describing. */
  add(node: ShippedNode | undefined, from: Visit | undefined, step: string, value?: unknown): Visit {
    const visit: Visit = { index: this.visits.length, value, node, from, step, holder: from?.value, edges: [] };
    this.visits.push(visit);
    from?.edges.push(visit);
    return visit;
  }

  enqueue(visit: Visit): void {
    this.#queue.push(visit);
  }

  next(): Visit | undefined {
    return this.#described < this.#queue.length ? this.#queue[this.#described++] : undefined;
  }

  /** A hash of the code that a root can reach, whatever data it holds. */
  fingerprint(root: Ref): string {
    const code = new Set<string>();
    const reached = new Set(root >= 0 ? [this.visits[root]] : []);
    for (const { node, edges } of reached) {
      for (const edge of edges) reached.add(edge);
      if (node?.kind === "function")
        code.add(`${node.source.filename}:${node.source.lineOffset}:${node.source.columnOffset}:${node.source.text}`);
      else if (node?.kind === "handle") code.add(node.handleKind === "library" ? node.id : node.handleKind);
      else if (node && "path" in node) code.add(JSON.stringify({ ...node, properties: undefined }));
    }
    return digest([...code].join("\0"), 16);
  }
}
