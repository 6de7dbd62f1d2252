// Random schemas, with rows in the form in which hibana gives them.
import fc from "fast-check";

interface Kind {
  ddl: string;
  values: fc.Arbitrary<unknown>;
  /** From what `sc.jsonFile` gives, which knows no types. */
  fromJson(value): unknown;
}

const kind = (ddl, values, fromJson = value => value): Kind => ({ ddl, values, fromJson });
const narrowed = (value: bigint) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);
const wholes = (bits: number) => fc.bigInt(-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n).map(narrowed);
const orMinusZero = (values: fc.Arbitrary<number>) => fc.oneof({ arbitrary: values, weight: 9 }, fc.constant(-0));

const AWKWARD = [..."\"'\\,;|\t\n\r #é😀\ufeff", "\r\n", "null", "NaN", "1.0", "007", "2024-01-02", "a"];
const texts = fc.oneof(
  fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 5 }),
  fc.string({ unit: "binary", maxLength: 8 }),
);

const times = fc.oneof(
  fc.date({ min: new Date("0001-01-01Z"), max: new Date("9999-12-31T23:59:59.999Z"), noInvalidDate: true }),
  // Where clocks change, and where the calendar did.
  fc
    .constantFrom("2024-03-10T02:30Z", "2024-11-03T08:30Z", "2011-12-30T12:00Z", "1582-10-10T00:00Z")
    .map(text => new Date(text)),
);
const days = times.map(time => new Date(Math.floor(time.getTime() / 86_400_000) * 86_400_000));
/** With no zone, a `Date` shows the time in UTC. */
const dateOf = (text: string) => new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text);

const FLAT = [
  kind("boolean", fc.boolean()),
  kind("tinyint", wholes(8)),
  kind("int", wholes(32)),
  kind("bigint", wholes(64)),
  kind("float", orMinusZero(fc.float()), value => Math.fround(Number(value))),
  kind("double", orMinusZero(fc.double()), Number),
  kind(
    "decimal(9,2)",
    fc.integer({ min: -999_999_999, max: 999_999_999 }).map(cents => cents / 100),
  ),
  kind("decimal(38,0)", wholes(120)),
  kind("string", texts),
  kind("string", texts),
  kind("date", days, dateOf),
  kind("timestamp", times, dateOf),
  kind("timestamp_ntz", times, dateOf),
];

const BINARY = kind(
  "binary",
  fc.uint8Array({ maxLength: 6 }).map(bytes => Buffer.from(bytes)),
  text => Buffer.from(text, "base64"),
);

const orNull = ({ ddl, values, fromJson }: Kind) =>
  kind(ddl, fc.option(values), value => (value === null || value === undefined ? null : fromJson(value)));

const NAMES = ["id", "Name", "a b", "pm1.0", "x,y", "a;b", 'say "hi"', "größe", "select", "constructor", "c0", "it's"];

function structOf(members: fc.Arbitrary<Kind>, maxLength: number) {
  const fields = fc.uniqueArray(fc.tuple(fc.constantFrom(...NAMES), members.map(orNull)), {
    selector: ([name]) => name,
    minLength: 1,
    maxLength,
  });
  return fields.map(all =>
    kind(
      all.map(([name, { ddl }]) => `\`${name}\` ${ddl}`).join(", "),
      fc.tuple(...all.map(([name, { values }]) => values.map(value => [name, value]))).map(Object.fromEntries),
      row =>
        Object.fromEntries(all.map(([name, own]) => [name, own.fromJson(Object.hasOwn(row, name) ? row[name] : null)])),
    ),
  );
}

function nested(depth: number): fc.Arbitrary<Kind> {
  const leaves = fc.constantFrom(...FLAT, BINARY);
  if (depth === 0) return leaves;
  const inner = nested(depth - 1);
  const arrays = inner
    .map(orNull)
    .map(item => kind(`array<${item.ddl}>`, fc.array(item.values, { maxLength: 3 }), all => all.map(item.fromJson)));
  const maps = inner.map(orNull).map(item =>
    kind(
      `map<string,${item.ddl}>`,
      // An object would put keys that are whole numbers first.
      fc
        .array(
          fc.tuple(
            texts.filter(key => !/^\d+$/.test(key)),
            item.values,
          ),
          { maxLength: 3 },
        )
        .map(all => new Map(all)),
      all => new Map(Object.entries(all).map(([key, value]) => [key, item.fromJson(value)])),
    ),
  );
  const structs = structOf(inner, 3).map(fields => ({ ...fields, ddl: `struct<${fields.ddl}>` }));
  return fc.oneof({ arbitrary: leaves, weight: 4 }, arrays, maps, structs);
}

export const randomTable = ({ isFlat }) =>
  structOf(isFlat ? fc.constantFrom(...FLAT) : nested(2), 8).chain(({ ddl, values, fromJson }) =>
    fc.array(values, { minLength: 1, maxLength: 30, size: "max" }).map(rows => ({ schema: ddl, rows, fromJson })),
  );
