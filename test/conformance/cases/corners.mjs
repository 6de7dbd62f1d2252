// Corners that the documentation leaves open, where hibana does as PySpark does.
const xs = [
  ["b", 1],
  ["a", 2],
  ["b", 3],
  ["c", 4],
  ["a", 5],
  ["b", 6],
];

export default [
  {
    name: "partition counts where none is asked for",
    given: { xs },
    js: async ({ sc, given }) => {
      const [p, q] = [sc.parallelize(given.xs, 3), sc.parallelize(given.xs, 2)];
      const [r, s] = [p.reduceByKey(Math.max, 4), q.reduceByKey(Math.max, 4)];
      const all = [
        p.join(q),
        p.cogroup(q),
        p.subtract(q),
        p.intersection(q),
        p.subtractByKey(q),
        p.distinct(),
        p.sortByKey(),
        p.groupWith(q, q),
        r.join(s),
        r.union(s),
        r.union(p),
        r.groupByKey(),
        r.map(x => x).union(s),
        p.repartitionAndSortWithinPartitions(),
        sc.range(0, 0, 1, 3),
        sc.emptyRDD().distinct(),
      ];
      return Promise.all(all.map(rdd => rdd.getNumPartitions()));
    },
    py: `
      p, q = sc.parallelize(given.xs, 3), sc.parallelize(given.xs, 2)
      r, s = p.reduceByKey(max, 4), q.reduceByKey(max, 4)
      return [rdd.getNumPartitions() for rdd in [p.join(q), p.cogroup(q), p.subtract(q), p.intersection(q), p.subtractByKey(q), p.distinct(), p.sortByKey(), p.groupWith(q, q),
        r.join(s), r.union(s), r.union(p), r.groupByKey(), r.map(lambda x: x).union(s), p.repartitionAndSortWithinPartitions(), sc.range(0, 0, 1, 3), sc.emptyRDD().distinct()]]`,
  },

  {
    name: "a small sort is cut at the same keys",
    js: async ({ sc }) =>
      Promise.all(
        [
          [true, 3],
          [false, 3],
          [true, 4],
          [false, 2],
        ].map(([up, n]) =>
          sc
            .range(0, 10, 1, 2)
            .sortBy(x => (x * 7) % 10, up, n)
            .glom()
            .collect(),
        ),
      ),
    py: `[sc.range(0, 10, 1, 2).sortBy(lambda x: x * 7 % 10, up, n).glom().collect() for up, n in [(True, 3), (False, 3), (True, 4), (False, 2)]]`,
  },

  {
    name: "ties keep their order in sorts, tops and extremes",
    given: { xs },
    js: async ({ sc, given }) => {
      const [p, key] = [sc.parallelize(given.xs, 3), pair => pair[0]];
      return Promise.all([
        p.sortByKey().collect(),
        p.sortByKey(false, 2).collect(),
        p.top(3, key),
        p.takeOrdered(3, key),
        p.max(pair => pair[1] % 2),
        p.min(key),
      ]);
    },
    py: `
      p, key = sc.parallelize(given.xs, 3), lambda pair: pair[0]
      return [p.sortByKey().collect(), p.sortByKey(False, 2).collect(), p.top(3, key), p.takeOrdered(3, key), p.max(lambda pair: pair[1] % 2), p.min(key)]`,
  },

  {
    name: "a key's values arrive in the order of the input",
    compare: "unordered",
    given: { xs },
    js: async ({ sc, given }) => {
      const p = sc.parallelize(given.xs, 3);
      return {
        groups: await p.groupByKey(2).collect(),
        text: await p
          .mapValues(String)
          .reduceByKey((a, b) => a + b)
          .collect(),
      };
    },
    py: `
      p = sc.parallelize(given.xs, 3)
      return dict(groups=p.groupByKey(2).mapValues(list).collect(), text=p.mapValues(str).reduceByKey(add).collect())`,
  },

  {
    name: "coalesce into runs of uneven length",
    js: async ({ sc }) =>
      Promise.all(
        [
          [5, 2],
          [7, 3],
          [10, 4],
        ].map(([n, m]) => sc.range(0, n, 1, n).coalesce(m).glom().collect()),
      ),
    py: `[sc.range(0, n, 1, n).coalesce(m).glom().collect() for n, m in [(5, 2), (7, 3), (10, 4)]]`,
  },

  {
    name: "cartesian goes through the left side's partitions first",
    js: async ({ sc }) =>
      sc
        .range(0, 2, 1, 2)
        .cartesian(sc.range(0, 3, 1, 3))
        .collect(),
    py: `sc.range(0, 2, 1, 2).cartesian(sc.range(0, 3, 1, 3)).collect()`,
  },

  {
    name: "statistics of nothing",
    js: async ({ sc }) => {
      const { count, sum, mean, min, max, stdev, sampleVariance } = await sc.parallelize([], 2).stats();
      return [count, sum, mean, min, max, stdev, sampleVariance];
    },
    py: `
      s = sc.parallelize([], 2).stats()
      return [s.count(), s.sum(), s.mean(), float(s.min()), float(s.max()), s.stdev(), s.sampleVariance()]`,
  },

  {
    name: "treeAggregate adds its zero once per partition and no more",
    js: async ({ sc }) =>
      Promise.all(
        [sc.range(0, 4, 1, 2), sc.range(0, 4, 1, 9), sc.emptyRDD()].map(r =>
          r.treeAggregate(
            100,
            (a, b) => a + b,
            (a, b) => a + b,
          ),
        ),
      ),
    py: `[r.treeAggregate(100, add, add) for r in [sc.range(0, 4, 1, 2), sc.range(0, 4, 1, 9), sc.emptyRDD()]]`,
  },

  {
    name: "histogram of fractions that fall on edges, with nulls",
    tolerance: 1e-12,
    js: async ({ sc }) => {
      const tenths = sc
        .range(0, 11, 1, 2)
        .map(i => i / 10)
        .union(sc.parallelize([null], 1));
      return [
        await tenths.histogram(10),
        await tenths.histogram(5),
        await tenths.histogram(3),
        await tenths.histogram([0, 0.25, 0.5, 0.75, 1]),
      ];
    },
    py: `
      tenths = sc.range(0, 11, 1, 2).map(lambda i: i / 10).union(sc.parallelize([None], 1))
      return [tenths.histogram(10), tenths.histogram(5), tenths.histogram(3), tenths.histogram([0, 0.25, 0.5, 0.75, 1])]`,
  },

  {
    name: "runJob takes a partition twice",
    js: async ({ sc }) => sc.runJob(sc.range(0, 4, 1, 2), items => items, [1, 1, 0]),
    py: `sc.runJob(sc.range(0, 4, 1, 2), lambda items: items, [1, 1, 0])`,
  },

  {
    name: "take and first compute no record past those they need",
    js: async ({ sc }) => {
      const calls = sc.longAccumulator(),
        rdd = sc.range(0, 100, 1, 2).map(x => {
          calls.add(1);
          return x;
        });
      return [await rdd.take(3), calls.value, await rdd.first(), calls.value, await rdd.isEmpty(), calls.value];
    },
    py: `
      calls = sc.accumulator(0); rdd = sc.range(0, 100, 1, 2).map(lambda x: calls.add(1) or x)
      return [rdd.take(3), calls.value, rdd.first(), calls.value, rdd.isEmpty(), calls.value]`,
  },

  {
    name: "foreachPartition runs a generator to its end",
    js: async ({ sc }) => {
      const total = sc.longAccumulator();
      await sc.range(0, 5, 1, 2).foreachPartition(function* (items) {
        for (const x of items) yield total.add(x);
      });
      return total.value;
    },
    py: `
      total = sc.accumulator(0)
      sc.range(0, 5, 1, 2).foreachPartition(lambda items: (total.add(x) for x in items))
      return total.value`,
  },

  {
    name: "pipe keeps an unfinished last line, and runs for an empty partition",
    js: async ({ sc }) => [
      await sc.parallelize(["a"], 2).pipe("printf 'x\\n\\ny'").collect(),
      await sc.parallelize(["a\n", "b\nc"], 1).pipe("cat").collect(),
    ],
    py: `[sc.parallelize(["a"], 2).pipe(r"printf 'x\\n\\ny'").collect(), sc.parallelize(["a\\n", "b\\nc"], 1).pipe("cat").collect()]`,
  },

  {
    name: "a storage level cannot be changed",
    compare: "throws",
    js: async ({ sc, hibana }) => sc.range(2).cache().persist(hibana.StorageLevel.DISK_ONLY).count(),
    py: `sc.range(2).cache().persist(pyspark.StorageLevel.DISK_ONLY).count()`,
  },

  {
    name: "a task cannot read an accumulator",
    compare: "throws",
    message: /accumulator/,
    js: async ({ sc }) => {
      const total = sc.longAccumulator();
      return sc
        .range(2)
        .map(() => total.value)
        .collect();
    },
    py: `
      total = sc.accumulator(0)
      return sc.range(2).map(lambda _: total.value).collect()`,
  },
];
