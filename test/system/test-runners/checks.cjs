// What a user's test file would hold. Each runner's own file passes in its tools, and the modules as it imports them.
module.exports = ({ test, expect, afterAll, timers, hibana: { SparkSession, functions: F }, _, Decimal, triple }) => {
  const starting = SparkSession.builder().master("local[2]").config("spark.task.maxFailures", 1).getOrCreate();
  const check = (name, body) => test(name, () => starting.then(spark => body(spark.sparkContext, spark)), 120_000);
  afterAll(async () => (await starting).stop(), 120_000);

  check("variables, helpers and built-ins", async sc => {
    const [rates, { abs }, since] = [new Map([[1, 2]]), Math, new Date(5)];
    const rows = sc.parallelize([1, 2]).map(n => ({ n: abs(triple(-n)), rate: rates.get(n), tags: [since] }));
    expect(await rows.collect()).toStrictEqual([
      { n: 3, rate: 2, tags: [since] },
      { n: 6, rate: undefined, tags: [since] },
    ]);
    expect(await sc.parallelize(["1", "1"]).map(Number).countByValue()).toStrictEqual(new Map([[1, 2]]));
  });

  check("classes, `this` and errors", async sc => {
    class Late extends Error {}
    class Job {
      limit = 1;
      run() {
        return sc
          .range(0, 3)
          .filter(n => n > this.limit)
          .map(n => new Late(`${n}`))
          .collect();
      }
    }
    const [late] = await new Job().run();
    expect(late).toBeInstanceOf(Late);
    const failing = sc.range(0, 1).foreach(() => {
      throw late;
    });
    expect(await failing.catch(error => error.cause)).toBeInstanceOf(Late);
  });

  check("packages and their set-up", async sc => {
    Decimal.set({ precision: 3 });
    const third = await sc
      .range(1, 2)
      .map(n => new Decimal(_.sum([n, n])).div(3))
      .first();
    expect([third instanceof Decimal, String(third)]).toEqual([true, "0.667"]);
  });

  check("DataFrames and shuffles under fake timers", async (sc, spark) => {
    timers.useFakeTimers({ now: 5000 });
    try {
      const pairs = sc.parallelize([new Date(), new Date()], 2).map(date => [date.getTime(), 1]);
      expect(await pairs.reduceByKey((a, b) => a + b).collect()).toEqual([[5000, 2]]);
      const rows = spark.createDataFrame([{ at: new Date(), n: 1, bytes: Buffer.from("a") }]);
      const [row] = await rows.select("at", F.udf(n => triple(n), "int")(F.col("n")).alias("n"), "bytes").collect();
      expect([row.at.getTime(), row.n, String(row.bytes)]).toEqual([5000, 3, "a"]);
    } finally {
      timers.useRealTimers();
    }
  });
};
