import { compileFunction } from "node:vm";
import { IS_MAIN_REALM } from "#base";

let compiled = 0;

/**
 * Runs generated code with `helpers` in scope, and gives what it returns.
 * With HIBANA_PRINT_CODE set, the code is printed first.
 */
export function compileTemplate<T>(name: string, body: string, helpers: Record<string, unknown>): T {
  // V8 shares type feedback between equal sources, so each gets a number of its own.
  const filename = `hibana:${name}-${compiled++}`;
  const source = `"use strict"; // ${filename}\n${body}`;
  if (process.env.HIBANA_PRINT_CODE) console.error(source);
  // `compileFunction` compiles for the main realm, whose arrays and objects are foreign in any other.
  if (!IS_MAIN_REALM) return new Function(...Object.keys(helpers), source)(...Object.values(helpers));
  return compileFunction(source, Object.keys(helpers), { filename })(...Object.values(helpers));
}

/**
 * A counting loop that runs its body four times in each turn. At every turn V8 reads the type, the length and the address
 * of each typed array again, which is most of the work of a short body.
 */
export function unrolled([index, from, to]: [string, string, string], body: string): string {
  const copies = new Array(4).fill(`{\n${body}\n}`).join(`\nif (++${index} >= ${to}) break;\n`);
  return `for (let ${index} = ${from}; ${index} < ${to}; ${index}++) {\n${copies}\n}`;
}

/** A map that forgets its oldest entries, for compiled code that is worth keeping but can be made again. */
export class CodeCache<T> {
  readonly #entries = new Map<string, T>();

  get(key: string, make: () => T): T {
    let entry = this.#entries.get(key);
    if (entry === undefined) {
      if (this.#entries.size >= 1000) this.#entries.delete(this.#entries.keys().next().value!);
      this.#entries.set(key, (entry = make()));
    }
    return entry;
  }
}
