// Random pipelines over random records of every type, compared with the same steps on plain arrays.
import fc from "fast-check";
import { StorageLevel } from "hibana";
import { expect, test } from "vitest";
import { record } from "../../packages/records/test/values.ts";
import { localContext } from "./session.ts";

const sc = await localContext();

/** Text that is the same for two values just when they are equal as keys. */
function canon(value: any): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return `${typeof value}:${value}`;
  if (value instanceof Uint8Array) return `bytes(${[...value]})`;
  if (value instanceof Date) return `date(${value.getTime()})`;
  if (value instanceof RegExp) return `${value}`;
  const kind = Object.getPrototypeOf(value).constructor.name;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `${kind}[${Array.from(value as [], canon)}]`;
  const entries = Symbol.iterator in value ? [...value] : Object.entries(value);
  return `${kind}{${entries.map(canon).sort()}}`;
}

const bucket = value => canon(value).length % 3;
const sorted = values => values.map(canon).sort();

/** Records are wrapped, since an array's own sort puts `undefined` last without asking. */
const sortedBy = (records, keyOf) =>
  records
    .map(x => [keyOf(x), x])
    .sort(([a], [b]) => (a < b ? -1 : Number(a > b)))
    .map(([, x]) => x);

function groups(records, keyOf) {
  const byKey = new Map();
  for (const x of records) {
    const key = canon(keyOf(x));
    byKey.set(key, [keyOf(x), [...(byKey.get(key)?.[1] ?? []), x]]);
  }
  return [...byKey.values()];
}

const has = (records, x) => records.some(other => canon(other) === canon(x));
const both = f => ({ rdd: f, model: f });

/** `shuffles` says that the order of records is no longer promised. */
const STEPS: Record<string, { rdd(rdd): any; model(records): any[]; shuffles?: true }> = {
  wrap: both(xs => xs.map(x => ({ inner: x }))),
  changeShape: both(xs => xs.map(x => [x, [bucket(x), x], null][bucket(x)])),
  filter: both(xs => xs.filter(x => bucket(x) > 0)),
  flatMap: both(xs => xs.flatMap(x => Array.from({ length: bucket(x) }, (_, i) => [i, x]))),
  awaited: { rdd: xs => xs.map(async x => [x]), model: xs => xs.map(x => [x]) },
  mapAsync: { rdd: xs => xs.mapAsync(async x => x, { concurrency: 3 }), model: xs => xs },
  reuseOneObject: {
    rdd: xs => {
      const box = [0, { held: null }] as any;
      return xs.map(x => {
        box[0] = bucket(x);
        box[1].held = x;
        return box;
      });
    },
    model: xs => xs.map(x => [bucket(x), { held: x }]),
  },
  mutateBesideCache: {
    rdd: xs => {
      const kept = xs.map(x => [x]).cache();
      return kept.map(box => box.push(1) && box).union(kept);
    },
    model: xs => [...xs.map(x => [x, 1]), ...xs.map(x => [x])],
  },
  onDisk: { rdd: xs => xs.map(x => x).persist(StorageLevel.DISK_ONLY), model: xs => xs },
  localCheckpoint: { rdd: xs => xs.localCheckpoint(), model: xs => xs },
  glom: { rdd: xs => xs.glom().flatMap(all => all.values()), model: xs => xs },
  mapPartitions: {
    rdd: xs =>
      xs.mapPartitions(function* (items) {
        yield* items;
      }),
    model: xs => xs,
  },
  coalesce: { rdd: xs => xs.coalesce(2), model: xs => xs },
  zip: { rdd: xs => xs.zip(xs.map(bucket)), model: xs => xs.map(x => [x, bucket(x)]) },
  sortAndNumber: {
    rdd: xs =>
      xs
        .sortBy(canon, true, 3)
        .zipWithIndex()
        .map(([x, i]) => [canon(x), i]),
    model: xs => sortedBy(xs, canon).map((x, i) => [canon(x), i]),
  },
  stableSort: { rdd: xs => xs.sortBy(bucket, false, 2), model: xs => sortedBy(xs, x => -bucket(x)) },
  cartesian: {
    rdd: xs => xs.cartesian(sc.range(0, 2, 1, 1)),
    model: xs =>
      xs.flatMap(x => [
        [x, 0],
        [x, 1],
      ]),
    shuffles: true,
  },
  repartition: { rdd: xs => xs.repartition(3), model: xs => xs, shuffles: true },
  distinct: { rdd: xs => xs.distinct(), model: xs => groups(xs, x => x).map(([key]) => key), shuffles: true },
  reduceByKey: {
    rdd: xs => xs.map(x => [x, 1]).reduceByKey((a, b) => a + b, 2),
    model: xs => groups(xs, x => x).map(([key, all]) => [key, all.length]),
    shuffles: true,
  },
  aggregateInPlace: {
    rdd: xs =>
      xs
        .keyBy(bucket)
        .aggregateByKey(
          [],
          (all, x) => all.push(x) && all,
          (a, b) => a.concat(b),
        )
        .mapValues(sorted),
    model: xs => groups(xs, bucket).map(([key, all]) => [key, sorted(all)]),
    shuffles: true,
  },
  groupBy: {
    rdd: xs => xs.groupBy(bucket).flatMapValues(all => all),
    model: xs => xs.map(x => [bucket(x), x]),
    shuffles: true,
  },
  leftOuterJoin: {
    rdd: xs =>
      xs
        .map(x => [x, x])
        .leftOuterJoin(
          xs
            .filter(bucket)
            .map(x => [x, true])
            .distinct(),
          2,
        ),
    model: xs => xs.map(x => [x, [x, bucket(x) ? true : null]]),
    shuffles: true,
  },
  cogroup: {
    rdd: xs =>
      xs
        .keyBy(bucket)
        .partitionBy(2, key => key)
        .cogroup(xs.keyBy(x => bucket(x) + 1))
        .mapValues(sides => sides.map(sorted)),
    model: xs =>
      [0, 1, 2, 3]
        .map(key => [key, [key, key - 1].map(wanted => sorted(xs.filter(x => bucket(x) === wanted)))] as const)
        .filter(([, sides]) => sides.flat().length > 0),
    shuffles: true,
  },
  subtract: {
    rdd: xs => xs.subtract(xs.filter(bucket), 2),
    model: xs => xs.filter(x => !has(xs.filter(bucket), x)),
    shuffles: true,
  },
  intersection: {
    rdd: xs => xs.intersection(xs.filter(bucket), 2),
    model: xs => groups(xs.filter(bucket), x => x).map(([key]) => key),
    shuffles: true,
  },
};

/** Mostly runs of one value, long enough for a block's shape to settle before it has to change. */
const records = fc
  .array(fc.tuple(record, fc.constantFrom(1, 1, 2, 40)), { maxLength: 8 })
  .map(runs => runs.flatMap(([value, times]) => new Array(times).fill(value)));

test("a pipeline gives what the same steps give on an array", async () => {
  const names = fc.array(fc.constantFrom(...Object.keys(STEPS)), { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(records, fc.integer({ min: 1, max: 3 }), names, async (input, slices, names) => {
    const steps = names.map(name => STEPS[name]);
    const rdd = steps.reduce((rdd, step) => step.rdd(rdd), sc.parallelize(input, slices) as any);
    const expected = steps.reduce((records, step) => step.model(records), input);
    const [actual, count] = await Promise.all([rdd.collect(), rdd.count()]);
    expect(count).toBe(expected.length);
    if (steps.some(step => step.shuffles)) expect(sorted(actual)).toEqual(sorted(expected));
    else expect(actual).toEqual(expected);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 20270101), numRuns: Number(process.env.RUNS ?? 100) });
});
