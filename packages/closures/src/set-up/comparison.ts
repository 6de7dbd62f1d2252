// Walks the driver's copy of a package along the steps of a fresh copy's picture (picture.ts), and pairs each value with
// the figure at the same place. A pair whose parts differ is something that the program has changed, unless a second
// fresh copy differs there too, as it does in a seed or an id.

import { types } from "node:util";
import { FunctionInternals } from "../driver/inspector.ts";
import { loadedExports } from "../driver/package-index.ts";
import { scriptOf } from "../driver/scripts.ts";
import { isCompiledModule } from "../exports.ts";
import { isObject } from "../reflection.ts";
import {
  bytesOf,
  type Change,
  isItem,
  isVariable,
  itemsOf,
  PROTOTYPE,
  partsOf,
  propertyOf,
  type Step,
  stepOfKey,
  variablesOf,
} from "./parts.ts";
import { digestOfBytes, type Figure, type Held, type Picture, signatureOf } from "./picture.ts";
import type { Location } from "./view.ts";

export interface Difference {
  change: Change;
  location: Location;
  /** It is in a variable that only an async function or a generator assigns, which a slot cannot enter. */
  isOutOfReach: boolean;
}

const hasIdentity = (value: unknown): value is object | symbol => isObject(value) || typeof value === "symbol";

/** tsx compiles a package's ES modules when they are required, so their functions have another text. */
function isRecompiled(value: object | symbol): boolean {
  const script = scriptOf(value);
  return Boolean(script?.packageFolder && !script.isModule && script.parsed?.sourceMapURL?.startsWith("data:"));
}

/** Pairs the driver's values with the figures of a fresh picture, once, and then tells what differs, as often as asked. */
export class Comparison {
  readonly files: string[];
  readonly #figures: Figure[];
  readonly #randomProperties: Set<Step>;
  readonly #values = new Map<number, object | symbol>();
  readonly #indexes = new Map<unknown, number>();
  readonly #anotherPicture: () => Picture;
  #twins: (Figure | undefined)[] | undefined;

  constructor(takePicture: () => Picture) {
    ({ files: this.files, figures: this.#figures, randomProperties: this.#randomProperties } = takePicture());
    this.#anotherPicture = takePicture;
    this.#pairAll();
  }

  locationOf(value: unknown): Location | undefined {
    const index = this.#indexes.get(value);
    const isNamed = index !== undefined && (this.#figures[index].parts || typeof value === "symbol");
    return isNamed ? this.#locate(index) : undefined;
  }

  #locate(index: number): Location {
    const steps: Step[] = [];
    let at = index;
    for (; this.#figures[at].from >= 0; at = this.#figures[at].from) steps.unshift(this.#figures[at].step);
    return { file: this.files[at], steps };
  }

  /** What a variable is assigned may be known by a steadier name too, so those are followed last. */
  #pairAll(): void {
    const steady: [number, unknown, isFixed: boolean][] = this.files.map((file, at) => [at, loadedExports(file), true]);
    const assigned: typeof steady = [];
    for (let next = 0; next < steady.length || assigned.length > 0; ) {
      const [index, value, isFixed] = next < steady.length ? steady[next++] : assigned.shift()!;
      if (this.#values.has(index) || this.#indexes.has(value) || !hasIdentity(value)) continue;
      const figure = this.#figures[index];
      if (!isFixed && !this.#looksLike(figure, value)) continue;
      const steps = [...(figure.parts?.keys() ?? [])];
      const parts = figure.parts && isObject(value) ? this.#read(value, figure, steps.filter(isVariable)) : undefined;
      if (!isFixed && parts && !this.#hasSameConstants(figure, parts)) continue;
      this.#values.set(index, value);
      this.#indexes.set(value, index);
      for (const [step, held] of figure.parts ?? []) {
        if (!Array.isArray(held) || !parts?.has(step)) continue;
        const isMutable = figure.mutable?.has(step);
        (isMutable ? assigned : steady).push([held[0], parts.get(step), isVariable(step) && !isMutable]);
      }
    }
  }

  #looksLike({ signature }: Figure, value: object | symbol): boolean {
    return signature === signatureOf(value) || (signature.startsWith("function ") && isRecompiled(value));
  }

  /** Two calls of one factory make functions with the same text. */
  #hasSameConstants(figure: Figure, parts: Map<Step, unknown>): boolean {
    return [...figure.parts!].every(([step, held]) => {
      if (!isVariable(step) || figure.mutable?.has(step) || !parts.has(step)) return true;
      const value = parts.get(step);
      if (!Array.isArray(held)) return Object.is(held, value);
      const other = this.#figures[held[0]];
      return !other.parts || (hasIdentity(value) && this.#looksLike(other, value));
    });
  }

  #read(object: object, figure: Figure, variables: Step[]): Map<Step, unknown> {
    if (types.isProxy(object)) return new Map();
    if (figure.isNamespace && isCompiledModule(object))
      return new Map(Object.entries(object).map(([key, value]) => [stepOfKey(key), value]));
    const parts = partsOf(object);
    if (variables.length === 0) return parts;
    for (const [step, value] of variablesOf(new FunctionInternals(object), variables)) parts.set(step, value);
    return parts;
  }

  #isSame(held: Held, value: unknown): boolean {
    if (!Array.isArray(held)) return Object.is(held, value);
    if (this.#values.get(held[0]) === value) return value !== undefined;
    const figure = this.#figures[held[0]];
    return !figure.parts && hasIdentity(value) && figure.signature === signatureOf(value);
  }

  /** The same figure in a second fresh process. What differs between the two is a seed, an id or a time, and no setting. */
  #twinOf(index: number): Figure | undefined {
    if (!this.#twins) {
      const { figures } = this.#anotherPicture();
      const twins: (Figure | undefined)[] = (this.#twins = []);
      for (const [at, { from, step }] of this.#figures.entries()) {
        const held = from < 0 ? [at] : twins[from]?.parts?.get(step);
        twins.push(Array.isArray(held) ? figures[held[0]] : undefined);
      }
    }
    return this.#twins[index];
  }

  #variesByProcess(index: number, step: Step): boolean {
    const held = this.#figures[index].parts!.get(step);
    if (!["number", "bigint", "string"].includes(typeof held)) return false;
    const twin = this.#twinOf(index)?.parts;
    return Boolean(twin?.has(step)) && !Object.is(twin!.get(step), held);
  }

  differences(): Difference[] {
    const found: Difference[] = [];
    const reachable = new Set<string>();
    const outOfReach = new Map<string, Difference>();
    for (const [index, target] of this.#values) {
      const figure = this.#figures[index];
      if (!figure.parts || figure.isNamespace || !isObject(target) || types.isProxy(target)) continue;
      for (const change of this.#changesOf(index, target)) {
        const variable = change.kind === "variable" && figure.mutable!.get(`$${change.name}`);
        const isOutOfReach = Boolean(variable) && (types.isAsyncFunction(target) || types.isGeneratorFunction(target));
        const difference = { change, location: this.#locate(index), isOutOfReach };
        if (variable && isOutOfReach) outOfReach.set(variable, difference);
        else found.push(difference);
        if (variable && !isOutOfReach) reachable.add(variable);
      }
    }
    for (const [variable, difference] of outOfReach) if (!reachable.has(variable)) found.push(difference);
    return found;
  }

  *#changesOf(index: number, target: object): Generator<Change> {
    const figure = this.#figures[index];
    const fresh = figure.parts!;
    const parts = this.#read(target, figure, figure.assigns?.filter(step => fresh.has(step)) ?? []);
    const changed: Step[] = [];
    for (const [step, value] of parts) {
      // Only bytes are taken for the package's own draw. A text or a number may be what the user chose in its place.
      if (this.#randomProperties.has(step) && ArrayBuffer.isView(value)) continue;
      if (!fresh.has(step) || !(this.#isSame(fresh.get(step), value) || this.#variesByProcess(index, step)))
        changed.push(step);
    }
    for (const step of fresh.keys()) if (!parts.has(step) && !isVariable(step)) changed.push(step);
    if (figure.bytes && ArrayBuffer.isView(target) && figure.bytes !== digestOfBytes(target)) {
      if (this.#twinOf(index)?.bytes === figure.bytes) yield { kind: "bytes", target, value: bytesOf(target).slice() };
    }
    if (changed.length === 0) return;
    if (changed.some(isItem)) yield { kind: "items", target, value: itemsOf(target)! };
    const symbols = new Map(Object.getOwnPropertySymbols(target).map(key => [stepOfKey(key), key]));
    for (const step of new Set(changed.filter(step => !isItem(step)).map(propertyOf))) {
      if (step === PROTOTYPE) yield { kind: "prototype", target, value: Object.getPrototypeOf(target) };
      else if (isVariable(step)) yield { kind: "variable", target, name: step.slice(1), value: parts.get(step) };
      else {
        const key = step.startsWith(".") ? step.slice(1) : symbols.get(step);
        if (key !== undefined)
          yield { kind: "property", target, key, descriptor: Object.getOwnPropertyDescriptor(target, key) };
      }
    }
  }
}
