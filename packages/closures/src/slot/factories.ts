import vm from "node:vm";
import type { Factory, FactorySource } from "../format.ts";

const MAX_FACTORIES = 4096;

/** Compiles each function once, so that what V8 has optimised for one task or job serves the next. */
export class Factories {
  /** The least recently used comes first. */
  readonly #compiled = new Map<string, Factory>();

  get({ text, filename, lineOffset, columnOffset }: FactorySource): Factory {
    const key = `${filename}:${lineOffset}:${columnOffset}:${text}`;
    const factory =
      this.#compiled.get(key) ?? (vm.runInThisContext(text, { filename, lineOffset, columnOffset }) as Factory);
    this.#compiled.delete(key);
    this.#compiled.set(key, factory);
    if (this.#compiled.size > MAX_FACTORIES) this.#compiled.delete(this.#compiled.keys().next().value!);
    return factory;
  }
}
