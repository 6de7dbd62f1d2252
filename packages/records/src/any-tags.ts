import { missingBuiltIn } from "./serializers.ts";

// A column of values with no common shape is a stream of integers: a tag, then what the tag says follows.

export const Tag = {
  undefined: 0,
  null: 1,
  false: 2,
  true: 3,
  /** The value. */
  int: 4,
  /** Its row in the doubles. */
  double: 5,
  /** Its row in the strings. So are all names and texts below. */
  string: 6,
  /** Its decimal text. */
  bigint: 7,
  /** A count, then the items. */
  array: 8,
  /** A count, then a name and a value for each field. */
  object: 9,
  /** As `object`, with no prototype. */
  dictionary: 10,
  /** A class's id, the object's built-in base (`dictionary` for none), then its fields as in `object`. */
  instance: 11,
  /** The time, as a value. */
  date: 12,
  /** Source and flags. */
  regexp: 13,
  /** A count, then keys and values in turn. */
  map: 14,
  valueMap: 15,
  set: 16,
  /** The name of the type, then the row in the bytes. */
  binary: 17,
  /** The name of the nearest built-in class, the fields that are not enumerable, then those that are. */
  error: 18,
  /** How many objects of this record began before the one meant. */
  again: 19,
  /** First in a record that may hold `again`. */
  graph: 20,
  /** A class's id, for a field that holds its constructor. */
  class: 21,
  /** A regular expression's match: as `array`, then its named fields as in `object`. */
  match: 22,
  /** A serializer's id, then what it encoded. Since version 2 of frames. */
  serialized: 23,
} as const;

export const ERROR_CLASSES: Record<string, abstract new (...args: never[]) => Error> = {
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
  AggregateError,
  Error,
};

export const BINARY_TYPES: Record<string, (memory: ArrayBuffer) => object> = {
  Buffer: memory => Buffer.from(memory),
  ArrayBuffer: memory => memory,
  Float16Array(memory) {
    const type = Reflect.get(globalThis, "Float16Array");
    if (!type) throw missingBuiltIn("Float16Array");
    return new type(memory);
  },
  ...Object.fromEntries(
    [
      DataView,
      Int8Array,
      Uint8Array,
      Uint8ClampedArray,
      Int16Array,
      Uint16Array,
      Int32Array,
      Uint32Array,
      Float32Array,
      Float64Array,
      BigInt64Array,
      BigUint64Array,
    ].map((type: new (memory: ArrayBuffer) => object) => [type.name, (memory: ArrayBuffer) => new type(memory)]),
  ),
};
