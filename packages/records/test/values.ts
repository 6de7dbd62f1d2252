// Arbitrary records of every kind, for property tests.
import fc from "fast-check";

export class Point {
  x: unknown;
  y: unknown;
  constructor(x: unknown, y: unknown) {
    this.x = x;
    this.y = y;
  }
}
export class Bag extends Set<unknown> {
  label = "bag";
}
export class Refusal extends Error {
  code = 7;
}

const KNOWN = { Point, Bag, Refusal };

export const classes = {
  idOf: (prototype: object) => prototype.constructor.name,
  prototypeOf: (id: string) => KNOWN[id as keyof typeof KNOWN].prototype,
};

export const text = fc.oneof(
  fc.string(),
  fc.string({ minLength: 30, maxLength: 80 }),
  fc.string({ unit: fc.integer({ min: 0, max: 0xffff }).map(code => String.fromCharCode(code)), maxLength: 40 }),
  fc.string({ unit: fc.constantFrom("é", "\0", "a", "ÿ") }),
);

const fieldName = fc.constantFrom("a", "b", "__proto__", "constructor", "0", 'q"`\\', "\u2028", "\ud800");

export const { record } = fc.letrec(tie => ({
  record: fc.oneof(
    { depthSize: "small", maxDepth: 4 },
    fc.oneof(
      fc.constantFrom(null, undefined, true, false, -0, Number.NaN, /a+/gi),
      fc.integer(),
      fc.double(),
      fc.bigInt(),
      fc.bigInt({ min: -5n, max: 5n }),
      text,
      fc.date(),
      fc.uint8Array().map(bytes => Buffer.from(bytes)),
      fc.uint8Array(),
      fc.float32Array(),
    ),
    fc.array(tie("record"), { maxLength: 3 }),
    fc.array(fc.integer(), { maxLength: 20 }),
    fc.array(fc.tuple(fieldName, tie("record")), { maxLength: 3 }).map(Object.fromEntries),
    fc.tuple(tie("record"), tie("record")).map(([x, y]) => new Point(x, y)),
    fc.array(fc.tuple(text, tie("record")), { maxLength: 3 }).map(entries => new Map(entries)),
    fc.array(text, { maxLength: 3 }).map(items => new Set(items)),
    fc.array(fc.integer(), { maxLength: 3 }).map(items => new Bag(items)),
  ),
}));
