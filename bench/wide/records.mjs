// The kinds of record and the inputs made of them. `make` gives different records for different ids.

const ascii = (id, length) => (Math.imul(id, 0x9e3779b1) >>> 0).toString(36).padEnd(length, " lorem ipsum");
const tuple = (id, textLength) => [id, ascii(id, textLength), id / 8];
const fields = id => ({ id, name: ascii(id, 16), price: id / 8 });
const byFields = ({ id, name, price }) => [id, name, price];
const scalar = { scalar: true, toRow: value => ({ value }) };
const triple = { toRow: ([id, name, price]) => ({ id, name, price }) };

export class Item {
  constructor({ id, name, price }) {
    this.id = id;
    this.name = name;
    this.price = price;
  }
}

/**
 * `bytes` counts 8 for a number and a string's UTF-8. Each type is compared with the `plain` tuple of its bytes.
 * `toRow` names the columns of a type that has no fields, and `order` is the sort key of one that has no order.
 */
export const TYPES = {
  "short-tuple": { bytes: 8, plain: true, toRow: ([value]) => ({ value }), make: id => [id] },
  number: { bytes: 8, ...scalar, make: id => id },
  tuple: { bytes: 32, plain: true, ...triple, make: id => tuple(id, 16) },
  string: { bytes: 32, ...scalar, make: id => ascii(id, 32) },
  "non-ascii": { bytes: 32, ...scalar, make: id => `é火花${ascii(id, 8)}огонёк🔥` },
  object: { bytes: 32, order: byFields, make: fields },
  class: { bytes: 32, order: byFields, make: id => new Item(fields(id)) },
  nullable: { bytes: 32, ...triple, make: id => [id, id % 5 ? ascii(id, 20) : null, id % 7 ? id / 8 : null] },
  "long-tuple": { bytes: 1000, plain: true, ...triple, make: id => tuple(id, 984) },
  "long-string": { bytes: 1000, ...scalar, make: id => ascii(id, 1000) },
};

export const plainTupleFor = type =>
  Object.keys(TYPES).find(name => TYPES[name].plain && TYPES[name].bytes === TYPES[type].bytes);

export const SIZES = { small: 1000, large: 100_000, huge: 2_000_000 };
export const PARTITIONS = 4;
const RECORDS_PER_KEY = 4;
const LONG_RECORD_DIVISOR = 20;

/** Each maps an even spread over [0, 1) to keys. Skewed: half the records share one key, and the rest have a long tail. */
export const SKEWS = {
  uniform: (share, keys) => Math.floor(share * keys),
  skewed: (share, keys) => (share < 0.5 ? 0 : Math.floor(keys ** (2 * share - 1))),
};

/** Whether the type is a pair's key, its value or both. The other half is a number. */
export const ROLES = ["both", "key", "value"];

/** The RDDs that operations start from, and the facts that they need about them. */
export function inputFor(sc, { type, size, skew, role }) {
  const kind = TYPES[type];
  const count = SIZES[size] / (kind.bytes > 100 ? LONG_RECORD_DIVISOR : 1);
  const keyCount = Math.ceil(count / RECORDS_PER_KEY);
  const keyKind = role === "value" ? TYPES.number : kind;
  const [make, key, value] = [kind.make, keyKind.make, role === "key" ? TYPES.number.make : kind.make];
  const spread = SKEWS[skew];
  const keyId = i => spread((i * 0.6180339887498949) % 1, keyCount);
  const ids = (end, step = 1) => sc.range(0, end, step, PARTITIONS);
  return {
    sc,
    kind,
    keyKind,
    count,
    keyCount,
    cached: {
      records: ids(count).map(i => make(keyId(i))),
      pairs: ids(count).map(i => [key(keyId(i)), value(i)]),
      // The other side of joins and set operations has every second key once, so that the output is no larger.
      otherRecords: ids(keyCount, 2).map(make),
      otherPairs: ids(keyCount, 2).map(i => [key(i), value(i)]),
    },
  };
}
