import type { FactorySource } from "../format.ts";
import { textOf } from "../reflection.ts";

/** No more texts than this wait to be asked for. Older ones belong to jobs that were too small to compile. */
const MAX_NEW_TEXTS = 1024;

export interface Code {
  source: FactorySource;
  /** The shipped function whose text holds this one: itself, or its class. */
  owner: object;
  variables: unknown[];
}

/** The methods and accessors that a class's text defines, static or not. */
function methodsOf(type: object): object[] {
  const text = textOf(type);
  if (!text.startsWith("class")) return [];
  const holders = [type, (type as { prototype: object }).prototype];
  const members = holders.flatMap(holder => Object.values(Object.getOwnPropertyDescriptors(holder)));
  return members
    .flatMap(({ value, get }) => [value, get])
    .filter(each => typeof each === "function" && each !== type && text.includes(textOf(each)));
}

/** A subclass's fields go on the object that its constructor is given. */
class OnGivenObject {
  constructor(given: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its whole purpose
    return given;
  }
}

/** Keeps a function's code in a private field of that function. Every task makes functions, and a WeakMap of them slows the collector. */
class Noted extends OnGivenObject {
  #code: Code | undefined;

  static set(fn: object, code: Code): void {
    (#code in fn ? fn : new Noted(fn)).#code = code;
  }

  static get(fn: object): Code | undefined {
    return #code in fn ? fn.#code : undefined;
  }
}

/** What a slot knows of the functions that it has rebuilt, for compiling them. */
export class ShippedCode {
  /** The names of shipped properties that are getters or setters. */
  readonly accessors: Set<string> = new Set();
  readonly #classOf = new WeakMap<object, object>();
  readonly #seen = new WeakSet<object>();
  readonly #newTexts = new Set<string>();

  note(fn: object, source: FactorySource, variables: unknown[]): void {
    Noted.set(fn, { source, owner: fn, variables });
    const isClass = source.text.includes("class");
    if (this.#seen.has(source) && !isClass) return;
    this.#seen.add(source);
    const methods = isClass ? methodsOf(fn) : [];
    for (const method of methods) this.#classOf.set(method, fn);
    for (const each of [fn, ...methods]) this.#newTexts.add(textOf(each));
    for (const text of this.#newTexts) {
      if (this.#newTexts.size <= MAX_NEW_TEXTS) break;
      this.#newTexts.delete(text);
    }
  }

  noteAccessor(key: PropertyKey): void {
    if (typeof key === "string") this.accessors.add(key);
  }

  of(fn: object): Code | undefined {
    return Noted.get(fn) ?? Noted.get(this.#classOf.get(fn) ?? fn);
  }

  /** The text of each function that has arrived since the last call. */
  takeNewTexts(): string[] {
    const texts = [...this.#newTexts];
    this.#newTexts.clear();
    return texts;
  }
}
