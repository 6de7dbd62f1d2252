import { remembered } from "#base";
import { className, constructorOf, textOf } from "../reflection.ts";
import { digest } from "./digest.ts";

/** Names the classes and prototypes that go by value. The same program gives the same names each time it runs. */
export class ClassIds {
  readonly #ids = new Map<object, string>();
  readonly #values = new Map<string, object>();

  has(value: object): boolean {
    return this.#ids.has(value);
  }

  idOf(value: object): string {
    return remembered(this.#ids, value, () => {
      const maker = typeof value === "function" ? value : constructorOf(value);
      const shape = maker ? textOf(maker) : Object.getOwnPropertyNames(value).join();
      const base = `${className(value)}${maker === value ? ".constructor" : ""}@${digest(shape, 8)}`;
      let id = base;
      for (let copy = 2; this.#values.has(id); copy++) id = `${base}.${copy}`;
      this.#values.set(id, value);
      return id;
    });
  }

  find(id: string): object | undefined {
    return this.#values.get(id);
  }
}
