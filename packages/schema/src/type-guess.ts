// The type of a column that is known only by its texts, as those of a CSV file and of partition folders are.

import type { DataType } from "./data-type.ts";
import { type FieldParser, type FieldSyntax, fieldParser, WHOLE_NUMBER } from "./field-text.ts";

const WHOLE_DECIMAL: DataType = { kind: "decimal", precision: 38, scale: 0 };

/** Within each family, a type holds the values of those before it. */
const FAMILIES: DataType[][] = [
  [{ kind: "integer" }, { kind: "long" }, WHOLE_DECIMAL, { kind: "double" }],
  [{ kind: "date" }, { kind: "timestamp" }],
  [{ kind: "boolean" }],
];

/** The narrowest type that holds the texts of two inferred types. */
export function widerTextType(a: DataType, b: DataType): DataType {
  if (a.kind === "null" || b.kind === "null") return a.kind === "null" ? b : a;
  const family = FAMILIES.find(types => [a, b].every(({ kind }) => types.some(type => type.kind === kind)));
  return family?.findLast(type => type.kind === a.kind || type.kind === b.kind) ?? { kind: "string" };
}

/** Finds the narrowest type of a column, from its texts one by one. */
export class TypeGuess {
  /** It may be widened from outside. */
  type: DataType = { kind: "null" };
  readonly #tests: Map<string, FieldParser>;
  readonly #hasOwnFormats: boolean;
  #fits: FieldParser = () => undefined;

  constructor(syntax: FieldSyntax) {
    this.#tests = new Map([...FAMILIES.flat(), { kind: "string" } as const].map(t => [t.kind, fieldParser(t, syntax)]));
    const parseDecimal = this.#tests.get("decimal")!;
    this.#tests.set("decimal", text => (WHOLE_NUMBER.test(text) ? parseDecimal(text) : undefined));
    // A schema may take a year for a date, or a timestamp for its day. A guess must not.
    for (const [kind, shape, pattern] of [
      ["date", /^[+-]?\d+-\d+-\d+$/, syntax.dateFormat],
      ["timestamp", /^[+-]?\d+-\d+-\d+($|[T ]\d+:)/, syntax.timestampFormat],
    ] as const) {
      const parse = this.#tests.get(kind)!;
      if (pattern === undefined) this.#tests.set(kind, text => (shape.test(text) ? parse(text) : undefined));
    }
    this.#hasOwnFormats = syntax.dateFormat !== undefined || syntax.timestampFormat !== undefined;
  }

  see(text: string): void {
    if (this.#fits(text) !== undefined) return;
    const own = FAMILIES.flat().find(({ kind }) => this.#tests.get(kind)!(text) !== undefined) ?? { kind: "string" };
    // A date in one pattern is no timestamp in another.
    const clashes = this.#hasOwnFormats && this.type.kind !== "null" && ["date", "timestamp"].includes(own.kind);
    this.type = clashes ? { kind: "string" } : widerTextType(this.type, own);
    this.#fits = this.#tests.get(this.type.kind)!;
  }
}
