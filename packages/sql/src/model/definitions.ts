// Session variables, and the names that statements define while they run.
import type { DataType } from "#schema";
import type { Expression } from "./expression.ts";

/**
 * What a name means after one statement. The statement may take a while, but those after it must already have something
 * to refer to. Until it has succeeded, and for good if it fails, the name means what it did before.
 */
export class Meaning<T> {
  #before?: Meaning<T>;
  #own?: { value: T | undefined };

  constructor(before?: Meaning<T>) {
    this.#before = before;
  }

  get isSet(): boolean {
    return this.#own !== undefined;
  }

  get value(): T | undefined {
    return this.#own ? this.#own.value : this.#before?.value;
  }

  set(value: T | undefined): void {
    this.#own = { value };
    this.#before = undefined;
  }
}

export interface Variable {
  type: DataType;
  /** Its value as DuckDB writes it, which loses nothing. */
  text: string | null;
  /** What DEFAULT gives it. */
  initial: Expression;
}

/** A variable's name in lower case, and the fields after it, for each way to read `[[system.]session.]name[.field…]`. */
export function variablePaths(path: string[]): [name: string, fields: string[]][] {
  const lower = path.map(part => part.toLowerCase());
  return [["system", "session"], ["session"], []]
    .filter(prefix => path.length > prefix.length && prefix.every((part, i) => part === lower[i]))
    .map(({ length }) => [lower[length], path.slice(length + 1)]);
}
