import { isDeepStrictEqual, types } from "node:util";
import { remembered } from "#base";
import type { ShippedNode } from "../format.ts";
import type { Graph, Visit } from "./graph.ts";

type ViewNode = Extract<ShippedNode, { kind: "view" }>;

/** A multiple of every element size. */
const ALIGNMENT = 8;

/** The keys of the fields that a view has besides its items. `base` is the prototype of its built-in class. */
export function addedKeys(view: ArrayBufferView, base: object | undefined): PropertyKey[] {
  if (!types.isTypedArray(view)) return Reflect.ownKeys(view);
  // Listing the keys makes a string for each item. Comparing with a bare view of the same memory does not.
  if (Object.getPrototypeOf(view) === base && isDeepStrictEqual(view, view.subarray())) return [];
  return Reflect.ownKeys(view).slice(view.length);
}

/** Ships typed arrays so that views of one buffer still share it, but without bytes that no view covers. */
export class BinaryData {
  readonly #graph: Graph;
  readonly #views = new Map<ArrayBufferLike, Visit[]>();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  describeBuffer(buffer: ArrayBufferLike): ShippedNode {
    return { kind: "buffer", bytes: new Uint8Array(buffer), shared: types.isSharedArrayBuffer(buffer) };
  }

  describeView(visit: Visit, type: string): ViewNode {
    const view = visit.value as ArrayBufferView;
    remembered(this.#views, view.buffer, () => []).push(visit);
    const length = types.isDataView(view) ? view.byteLength : (view as Uint8Array).length;
    return { kind: "view", type, buffer: 0, byteOffset: view.byteOffset, length };
  }

  /** Once the walk is over, gives each view its buffer. */
  finish(): void {
    for (const [buffer, visits] of this.#views) {
      const whole = this.#graph.find(buffer);
      const { index, start } = whole ? { index: whole.index, start: 0 } : this.#addCovered(buffer, visits);
      for (const { node } of visits) {
        (node as ViewNode).buffer = index;
        (node as ViewNode).byteOffset -= start;
      }
    }
  }

  #addCovered(buffer: ArrayBufferLike, visits: Visit[]): { index: number; start: number } {
    const views = visits.map(visit => visit.value as ArrayBufferView);
    const first = views.reduce((least, view) => Math.min(least, view.byteOffset), Infinity);
    const end = views.reduce((most, view) => Math.max(most, view.byteOffset + view.byteLength), 0);
    const start = views.length === 1 ? first : first - (first % ALIGNMENT);
    let bytes: Uint8Array = new Uint8Array(buffer, start, end - start);
    if (views.length > 1) {
      // Small Buffers come from one pool, and what lies between them is someone else's data.
      bytes = new Uint8Array(end - start);
      for (const view of views)
        bytes.set(new Uint8Array(buffer, view.byteOffset, view.byteLength), view.byteOffset - start);
    }
    const node: ShippedNode = { kind: "buffer", bytes, shared: types.isSharedArrayBuffer(buffer) };
    return { index: this.#graph.add(node, visits[0], ".buffer").index, start };
  }
}
