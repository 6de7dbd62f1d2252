// Joins and cogroups of key-value RDDs.
export const left = [
  ["a", 1],
  ["a", 2],
  ["b", 3],
  ["b", 3],
  ["c", null],
  [null, 5],
];
const right = [
  ["a", "x"],
  ["a", "y"],
  ["b", null],
  ["d", "z"],
  ["d", "z"],
  [null, "n"],
];

export default [
  {
    name: "join multiplies duplicates and matches null keys",
    compare: "unordered",
    given: { left, right },
    js: async ({ sc, given }) => sc.parallelize(given.left, 2).join(sc.parallelize(given.right, 3)).collect(),
    py: `sc.parallelize(given.left, 2).join(sc.parallelize(given.right, 3)).collect()`,
  },

  ...["leftOuterJoin", "rightOuterJoin", "fullOuterJoin"].map(method => ({
    name: method,
    compare: "unordered",
    given: { left, right },
    js: async ({ sc, given }) => sc.parallelize(given.left, 2)[method](sc.parallelize(given.right, 3), 2).collect(),
    py: `sc.parallelize(given.left, 2).${method}(sc.parallelize(given.right, 3), 2).collect()`,
  })),

  {
    name: "joins with an empty side",
    compare: "unordered",
    js: async ({ sc }) => {
      const p = sc.parallelize(
          [
            ["a", 0],
            ["b", false],
          ],
          2,
        ),
        none = sc.emptyRDD();
      return {
        inner: await p.join(none).collect(),
        left: await p.leftOuterJoin(none).collect(),
        full: await none.fullOuterJoin(p).collect(),
      };
    },
    py: `
      p, none = sc.parallelize([("a", 0), ("b", False)], 2), sc.emptyRDD()
      return dict(inner=p.join(none).collect(), left=p.leftOuterJoin(none).collect(), full=none.fullOuterJoin(p).collect())`,
  },

  {
    name: "join of sides partitioned by different functions",
    compare: "unordered",
    js: async ({ sc }) =>
      sc
        .range(6)
        .map(i => [i, "l"])
        .partitionBy(2, k => k)
        .join(
          sc
            .range(6)
            .map(i => [i, "r"])
            .partitionBy(2, k => k + 1),
          2,
        )
        .collect(),
    py: `sc.range(6).map(lambda i: (i, "l")).partitionBy(2, lambda k: k).join(sc.range(6).map(lambda i: (i, "r")).partitionBy(2, lambda k: k + 1), 2).collect()`,
  },

  {
    name: "a map that changes keys is shuffled again",
    compare: "unordered",
    js: async ({ sc }) =>
      sc
        .range(0, 40, 1, 2)
        .map(i => [i % 10, 1])
        .reduceByKey((a, b) => a + b, 3)
        .map(([k, n]) => [k % 2, n])
        .reduceByKey((a, b) => a + b, 3)
        .collect(),
    py: `sc.range(0, 40, 1, 2).map(lambda i: (i % 10, 1)).reduceByKey(add, 3).map(lambda p: (p[0] % 2, p[1])).reduceByKey(add, 3).collect()`,
  },

  {
    name: "mapPartitions with and without preservesPartitioning",
    compare: "unordered",
    js: async ({ sc }) => {
      const p = sc
          .range(0, 12, 1, 2)
          .map(i => [i % 6, i])
          .partitionBy(3),
        add = (a, b) => a + b;
      return {
        kept: await p
          .mapPartitions(ps => Array.from(ps, ([k, v]) => [k, -v - 1]), true)
          .reduceByKey(add, 3)
          .collect(),
        changed: await p
          .mapPartitions(ps => Array.from(ps, ([k, v]) => [k % 2, v]))
          .reduceByKey(add, 3)
          .collect(),
      };
    },
    py: `
      p = sc.range(0, 12, 1, 2).map(lambda i: (i % 6, i)).partitionBy(3)
      return dict(kept=p.mapPartitions(lambda ps: [(k, -v - 1) for k, v in ps], True).reduceByKey(add, 3).collect(),
        changed=p.mapPartitions(lambda ps: [(k % 2, v) for k, v in ps]).reduceByKey(add, 3).collect())`,
  },

  {
    name: "cogroup gives an empty group for an absent side",
    compare: "unordered",
    given: { left, right },
    js: async ({ sc, given }) =>
      sc
        .parallelize(given.left, 2)
        .cogroup(sc.parallelize(given.right, 2))
        .mapValues(gs => gs.map(g => g.toSorted()))
        .collect(),
    py: `sc.parallelize(given.left, 2).cogroup(sc.parallelize(given.right, 2)).mapValues(lambda gs: [sorted(g) for g in gs]).collect()`,
  },

  {
    name: "groupWith three others",
    compare: "unordered",
    js: async ({ sc }) =>
      sc
        .parallelize([["a", 1]], 1)
        .groupWith(
          sc.parallelize([["b", 2]], 1),
          sc.parallelize([], 1),
          sc.parallelize(
            [
              ["a", 4],
              ["b", 5],
            ],
            1,
          ),
        )
        .collect(),
    py: `sc.parallelize([("a", 1)], 1).groupWith(sc.parallelize([("b", 2)], 1), sc.parallelize([], 1), sc.parallelize([("a", 4), ("b", 5)], 1))
      .mapValues(lambda gs: [list(g) for g in gs]).collect()`,
  },

  {
    name: "subtractByKey ignores values and keeps duplicates",
    compare: "unordered",
    given: { left, right },
    js: async ({ sc, given }) => sc.parallelize(given.right, 2).subtractByKey(sc.parallelize(given.left, 2)).collect(),
    py: `sc.parallelize(given.right, 2).subtractByKey(sc.parallelize(given.left, 2)).collect()`,
  },
];
