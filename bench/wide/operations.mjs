// What the wide benchmark times. An operation takes the input of records.mjs and gives an RDD, which is then read to
// its end, or an action's result. As an object it may say which types it is `for`, and `prepare` what it reads.
import fs from "node:fs";
import { StorageLevel } from "hibana";
import { Item, PARTITIONS, TYPES } from "./records.mjs";

const SEED = 7;
const same = record => record;
const last = (_, b) => b;
const add = (a, b) => a + b;
const countOne = n => n + 1;
const each = (names, operation) => Object.fromEntries(names.split(" ").map(name => [name, operation(name)]));
const onNumbers = run => ({ for: type => type === "number", run });
const listOf = ({ count, kind }) => Array.from({ length: count }, (_, id) => kind.make(id));

async function countAsync(records) {
  let count = 0;
  for await (const _ of records) count++;
  return count;
}

/** Reads every record of an RDD, which `count` alone need not do. */
export const drain = rdd => rdd.filter(record => record !== undefined).count();

const sources = {
  range: onNumbers(({ sc, count }) => sc.range(0, count, 1, PARTITIONS)),
  parallelize: { prepare: listOf, run: ({ sc }, list) => sc.parallelize(list, PARTITIONS) },
  fromPartitions: ({ sc, count, kind: { make } }) =>
    sc.fromPartitions([0, count / 2], start => Array.from({ length: count / 2 }, (_, i) => make(start + i))),
  broadcast: {
    prepare: listOf,
    async run({ sc, count }, list) {
      const shared = sc.broadcast(list);
      const read = await drain(sc.range(0, count, 1, PARTITIONS).map(i => shared.value[i]));
      await shared.destroy();
      return read;
    },
  },
  async collectionAccumulator({ sc, records }) {
    const seen = sc.collectionAccumulator();
    await records.foreach(record => seen.add(record));
    return seen.value;
  },
};

const narrow = {
  ...each("map keyBy mapPartitions", name => d => d.records[name](same)),
  ...each("glom zipWithIndex zipWithUniqueId", name => d => d.records[name]()),
  ...each("union zip", name => d => d.records[name](d.records)),
  ...each("keys values", name => d => d.pairs[name]()),
  filter: d => d.records.filter(record => record !== null),
  flatMap: d => d.records.flatMap(record => [record, record]),
  "map(async)": d => d.records.map(async record => record),
  mapAsync: d => d.records.mapAsync(async record => record, { concurrency: 16 }),
  mapPartitionsWithIndex: d => d.records.mapPartitionsWithIndex(last),
  zipPartitions: d => d.records.zipPartitions(d.records, (left, right) => [...left, ...right]),
  cartesian: d => d.records.cartesian(d.sc.parallelize([1, 2], 1)),
  sample: d => d.records.sample(false, 0.5, SEED),
  "sample(replace)": d => d.records.sample(true, 0.5, SEED),
  randomSplit: d => d.sc.union(d.records.randomSplit([1, 1], SEED)),
  pipe: d => d.records.pipe("cat"),
  coalesce: d => d.records.coalesce(2),
  withLimits: d => d.records.withLimits({ maxTasks: 2 }),
  mapValues: d => d.pairs.mapValues(same),
  flatMapValues: d => d.pairs.flatMapValues(value => [value, value]),
  sampleByKey: {
    prepare: d => new Map(Array.from({ length: d.keyCount }, (_, id) => [d.keyKind.make(id), 0.5])),
    run: (d, fractions) => d.pairs.sampleByKey(false, fractions, SEED),
  },
};

const shuffles = {
  repartition: d => d.records.repartition(PARTITIONS),
  distinct: d => d.records.distinct(),
  groupBy: d => d.records.groupBy(same),
  sortBy: d => d.records.sortBy(d.kind.order ?? same),
  ...each("intersection subtract", name => d => d.records[name](d.otherRecords)),
  reduceByKey: d => d.pairs.reduceByKey(last),
  foldByKey: d => d.pairs.foldByKey(null, last),
  aggregateByKey: d => d.pairs.aggregateByKey(0, countOne, add),
  combineByKey: d =>
    d.pairs.combineByKey(
      value => [value, 1],
      ([, n], value) => [value, n + 1],
      (a, b) => [b[0], a[1] + b[1]],
    ),
  groupByKey: d => d.pairs.groupByKey(),
  sortByKey: d => d.pairs.sortByKey(true, PARTITIONS, d.keyKind.order),
  partitionBy: d => d.pairs.partitionBy(PARTITIONS),
  repartitionAndSortWithinPartitions: d =>
    d.pairs.repartitionAndSortWithinPartitions(PARTITIONS, undefined, true, d.keyKind.order),
  ...each(
    "join leftOuterJoin rightOuterJoin fullOuterJoin cogroup groupWith subtractByKey",
    name => d => d.pairs[name](d.otherPairs),
  ),
};

const actions = {
  ...each("collect count first isEmpty countByValue", name => d => d.records[name]()),
  ...each("countByKey collectAsMap", name => d => d.pairs[name]()),
  ...each("reduce treeReduce", name => d => d.records[name](last)),
  ...each("aggregate treeAggregate", name => d => d.records[name](0, countOne, add)),
  ...each("top takeOrdered", name => d => d.records[name](100, d.kind.order)),
  ...each("max min", name => d => d.records[name](d.kind.order)),
  ...each("sum mean variance stdev sampleVariance sampleStdev stats", name => onNumbers(d => d.records[name]())),
  ...each("sumApprox meanApprox", name => onNumbers(d => d.records[name](60_000))),
  histogram: onNumbers(d => d.records.histogram(20)),
  take: d => d.records.take(d.count / 2),
  takeSample: d => d.records.takeSample(false, 10, SEED),
  toLocalIterator: d => countAsync(d.records.toLocalIterator()),
  fold: d => d.records.fold(null, last),
  countApprox: d => d.records.countApprox(60_000),
  countApproxDistinct: d => d.records.countApproxDistinct(),
  reduceByKeyLocally: d => d.pairs.reduceByKeyLocally(last),
  lookup: d => d.pairs.lookup(d.keyKind.make(1)),
  foreach: d => d.records.foreach(same),
  foreachPartition: d => d.records.foreachPartition(records => Array.from(records)),
  runJob: d => d.sc.runJob(d.records, records => [Array.from(records).length]),
};

/** Fills the store, and reads it back. */
const stored = keep => async d => {
  const rdd = keep(d.records.map(same));
  await rdd.count();
  const read = await drain(rdd);
  rdd.unpersist();
  return read;
};

const levels = Object.values(StorageLevel).map(level => [`persist(${level})`, stored(rdd => rdd.persist(level))]);
const storage = {
  ...Object.fromEntries(levels),
  ...each("cache checkpoint localCheckpoint", name => stored(rdd => rdd[name]())),
};

const rowsOf = ({ records, kind }) => records.map(kind.toRow ?? same);
const saveText = (d, path) => d.records.saveAsTextFile(path);
const reader = (save, read) => ({ prepare: d => save(d, d.path), run: d => read(d.sc, d.path, d) });

/** The two operations of a format. Each run of a save makes a folder of its own. */
function format(name, rddOf, { compression, readOptions, ...rest } = {}) {
  const saveAs = `saveAs${name[0].toUpperCase()}${name.slice(1)}`;
  const save = (d, path) => rddOf(d)[saveAs](path, { compression });
  const suffix = compression ? `(${compression})` : "";
  return {
    [saveAs + suffix]: { ...rest, run: d => save(d, `${d.path}/${d.run}`) },
    [name + suffix]: { ...rest, ...reader(save, (sc, path) => sc[name](path, readOptions)) },
  };
}

const formats = {
  ...format("textFile", d => d.records),
  ...format("textFile", d => d.records, { compression: "gzip" }),
  ...format("jsonFile", d => d.records),
  ...format("objectFile", d => d.records, { readOptions: { classes: [Item] } }),
  ...format("csvFile", rowsOf),
  ...format("parquetFile", rowsOf),
  ...format("sequenceFile", d => d.pairs, { for: (_, kind) => kind.scalar === true }),
  ...each("wholeTextFiles binaryFiles", name => reader(saveText, (sc, path) => sc[name](path))),
  binaryRecords: {
    for: (_, kind) => kind.plain === true,
    ...reader(
      (d, path) => fs.writeFileSync(path, Buffer.alloc(d.count * d.kind.bytes, "hibana")),
      (sc, path, d) => sc.binaryRecords(path, d.kind.bytes),
    ),
  },
};

export const appliesTo = (operation, type) => OPERATIONS[operation].for?.(type, TYPES[type]) ?? true;

export const OPERATIONS = Object.fromEntries(
  Object.entries({ sources, narrow, shuffles, actions, storage, formats }).flatMap(([group, operations]) =>
    Object.entries(operations).map(([name, run]) => [name, { group, ...(typeof run === "function" ? { run } : run) }]),
  ),
);
