// read.jdbc and write.jdbc against real servers, in a zone whose clocks change.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { SparkSession } from "hibana";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { hostTag } from "#storage";
import { PASSWORD, startMariadb, startPostgres } from "../support/databases.mjs";
import { reservePort } from "../support/network.mjs";
import { describeSource } from "../support/table-source.ts";

const [postgres, mariadb] = await Promise.all([startPostgres(), startMariadb()]);
const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.session.timeZone", "America/New_York")
  .config("spark.sql.warehouse.dir", `${postgres.folder}/warehouse`)
  .getOrCreate();
afterAll(() => Promise.all([spark.stop(), postgres.stop(), mariadb.stop()]));

const textsOf = async frame => {
  const columns = (await frame.columns()).map(name => `cast(\`${name.replaceAll("`", "``")}\` as string)`);
  return (await frame.selectExpr(columns.map((sql, i) => `${sql} as c${i}`)).collect()).map(Object.values);
};
const typesOf = async frame => (await frame.dtypes()).map(([, type]) => type).join(" ");
const failureOf = promise =>
  promise.then(
    () => "no error",
    error => error.message,
  );

async function planOf(frame) {
  const log = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
  await frame.explain();
  const [[plan]] = log.mock.calls;
  log.mockRestore();
  return plan;
}

let tablesMade = 0;
const tableIn =
  ({ url }) =>
  () => ({ url, dbtable: `source_${tablesMade++}` });
describeSource("jdbc on PostgreSQL", () => spark, {
  format: "jdbc",
  newTable: tableIn(postgres),
  lacks: ["array", "map", "struct"],
});
describeSource("jdbc on MariaDB", () => spark, {
  format: "jdbc",
  newTable: tableIn(mariadb),
  // Its TIMESTAMP begins in 1970.
  lacks: ["special", "timestamp", "microseconds", "array", "map", "struct"],
});

const EXTREMES = `
  select 1 as id, true as yes, -32768S as small, 9223372036854775807L as big, cast(0.1 as float) as f, 1.7976931348623157e308 as d,
    -99.99BD as d4, cast(-0.00001 as decimal(9,5)) as d9, 999999999999999.999BD as d18, -9999999999999999999999999999.9999999999BD as d38,
    cast(-5 as decimal(38,0)) as whole, 'it\\'s \\\\ "x"\\n\\t🔥 and more than twelve' as s, x'00ff5c27' as bytes, date'1582-10-10' as day,
    timestamp'2027-11-07 06:30:00.000001Z' as at, timestamp_ntz'2027-03-14 02:30:00.999999' as wall
  union all select 2, false, 0S, -9223372036854775807L - 1, cast(-3.4e38 as float), 5e-324, 0, 1234.5, -9007199254740.993, 0.0000000001,
    18446744073709551616BD, '', x'', date'9999-12-31', timestamp'1970-01-01 00:00:01Z', timestamp_ntz'1000-01-01 00:00:00.000001'
  union all select 3, ${Array(15).fill("null")}`;

describe.each([
  ["PostgreSQL", postgres],
  ["MariaDB", mariadb],
])("%s", (_, { url, query, port }) => {
  const read = (table, options?) => spark.read.jdbc(url, table, options);
  const write = (sql, table, options?) => spark.sql(sql).write.jdbc(url, table, options);

  test("a write drops the tables that killed drivers left, and no others", async () => {
    const named = (kind, host, pid, days) =>
      `hibana_${kind}_${host}_${pid}_${(Date.now() - days * 86_400_000).toString(36)}_0123abcd`;
    const dead = spawnSync("true").pid;
    const left = [named("staging", hostTag(), dead, 0), named("table", "00000000", 1, 8)];
    const kept = [
      named("staging", "00000000", dead, 6),
      named("staging", hostTag(), process.pid, 0),
      "hibana_table_mine",
    ];
    for (const name of [...left, ...kept]) await query(`create table ${name} (n int)`);
    await write("select 1 as n", "tidying");
    const found = await query("select table_name from information_schema.tables where table_name like 'hibana%'");
    await query(`drop table if exists ${[...left, ...kept]}`);
    expect(found.flat().sort()).toEqual(kept.sort());
  });

  test("every type comes back exactly, from a new table and after an append", async () => {
    const rows = spark.sql(EXTREMES);
    await rows.write.jdbc(url, "extremes");
    await rows.write.mode("append").jdbc(url, "extremes", { numPartitions: 1 });
    expect(await typesOf(read("extremes"))).toBe(await typesOf(rows));
    expect(await textsOf(read("extremes").orderBy("id"))).toEqual(await textsOf(rows.union(rows).orderBy("id")));
    const [stored] = await query("select big, d4, d9, d18, d38, whole, day, at, wall from extremes where id = 1");
    expect(stored.join(" ").replace("+00", "")).toBe(
      "9223372036854775807 -99.99 -0.00001 999999999999999.999 -9999999999999999999999999999.9999999999 -5 " +
        "1582-10-10 2027-11-07 06:30:00.000001 2027-03-14 02:30:00.999999",
    );
  });

  test("a filter that is pushed down keeps the rows that it would keep otherwise", async () => {
    const collation = url.includes("mysql") ? "character set latin1" : 'collate "en-x-icu"';
    await query(`create table words (id int, s varchar(9) ${collation}, c char(3))`);
    await query(
      `insert into words values (1,'a','a'), (2,'A','A'), (3,'B','b '), (4,'a ',''), (5,'é','é'), (6,null,null), (7,'''','%')`,
    );
    const pushed = {
      extremes: [
        ...[
          "id = 2",
          "2 < id",
          "id not in (1, 5)",
          "id between 2 and 3",
          "yes",
          "not yes",
          "big > 9223372036854775806",
        ],
        ...[
          "d4 < -99.98",
          "d9 = -0.00001",
          "d38 = 0.0000000001",
          "day < '1582-10-15'",
          "at = '2027-11-07 01:30:00.000001-05:00'",
        ],
        ...["wall > timestamp_ntz'2027-03-14 02:30:00'", "s is null or id = 1", "at is not null"],
      ],
      words: ["s = 'a'", "s <> 'a'", "s > 'B'", "s in ('a', '🔥', '\\'')", "s < 'a ' and c >= ''"],
    };
    const others = {
      extremes: [
        ...[
          "id < 1.5",
          "id > 1.4e0",
          "cast(d9 as int) = 1234",
          "cast(d4 as decimal(4,0)) = -100",
          "d4 > -99.994",
          "f = 0.1",
        ],
        ...[
          "f = cast(0.1 as float)",
          "f > 0.1e0",
          "d < double('nan')",
          "d = 5e-324",
          "cast(big as double) = 9223372036854775808e0",
        ],
        ...[
          "cast(at as date) = '2027-11-07'",
          "day < timestamp'1582-10-10 00:00:01'",
          "bytes = x'00ff5c27'",
          "id = 3 or length(s) = 0",
        ],
        ...[
          "wall = timestamp'2027-03-14 03:30:00.999999'",
          "not (id = 1 and length(s) = 0)",
          "id in (1, null)",
          "id <=> 1",
        ],
      ],
      words: ["s like 'a%'", "c = 'a'", "c = 'a  '", "lower(s) = 'a'", "s <> 'a\\u0000'"],
    };
    for (const table of ["extremes", "words"]) {
      const all = [...pushed[table], ...others[table]];
      const frame = read(table);
      const flags = await frame.selectExpr("id", `array(${all}) as kept`).orderBy("id").collect();
      for (const [index, condition] of all.entries()) {
        const kept = frame.where(condition).select("id");
        const ids = (await kept.collect()).map(({ id }) => id).sort();
        expect.soft(ids, condition).toEqual(flags.filter(row => row.kept[index]).map(({ id }) => id));
        if (index < pushed[table].length) expect.soft(await planOf(kept), condition).toMatch(/scan jdbc .*, where /);
      }
    }
  });

  test("partitions share out every row once, and a limit stops a read early", async () => {
    await write(
      `select if(id = 7, null, id) as id, date_add(date'2027-01-01', int(id % 90)) as day, timestamp_seconds(1800000000 + id * 600) as at,
        repeat('x', int(id % 300)) as s from range(0, 20000, 1, 3)`,
      "many",
    );
    const sizesOf = options =>
      read("many", options)
        .rdd.glom()
        .map(rows => rows.length)
        .collect();
    expect(await sizesOf({ column: "ID", lowerBound: 1000, upperBound: "9000", numPartitions: 4 })).toEqual([
      3000, 2000, 2000, 13000,
    ]);
    expect(await sizesOf({ predicates: ["id < 5 or id is null", "id >= 5 -- the rest"] })).toEqual([6, 19994]);
    for (const partitionColumn of ["day", "at"]) {
      const parts = read("many", {
        partitionColumn,
        lowerBound: "2027-01-20",
        upperBound: new Date("2027-03-20"),
        numPartitions: 3,
      });
      expect(await parts.selectExpr("count(*) as n", "sum(length(s)) as size").collect()).toEqual([
        { n: 20000, size: 2980000 },
      ]);
    }
    const endless = spark.read.format("jdbc").options({ url, query: "select a.id from many a, many b;" }).load();
    expect(await endless.take(3)).toHaveLength(3);
    expect(await read("many").alias("a").join(read("many").alias("b"), "id").count()).toBe(19999);
    expect(await read("(select * from many where false) nothing").count()).toBe(0);
  });

  test("an overwrite keeps indexes, an upsert replaces by key, and a write that fails changes nothing", async () => {
    await query(
      "create table stock (id int primary key, name varchar(3), price decimal(5,2), note varchar(9) default 'none')",
    );
    const rows = () =>
      query("select concat_ws(' ', id, name, price, note) from stock order by id").then(all => all.join());
    await write("select 9 as id", "stock", { mode: "append" });
    await write("select * from values (1L, 0.1e0, 'a'), (2, 2, 'b') t(ID, price, name)", "stock", {
      mode: "overwrite",
    });
    const upsert = { mode: "append", upsertKeyColumns: ["id"] };
    await write("select * from values (2, 'B'), (3, 'c') t(id, name)", "stock", upsert);
    await write("select 4 as id", "stock", { mode: "ignore" });
    const expected = "1 a 0.10 none,2 B 2.00 none,3 c none";
    expect(await rows()).toBe(expected);
    const overwrite = { mode: "overwrite" };
    for (const [sql, options, message] of [
      ["select 1 as id", {}, /exists. Choose the mode/],
      ["select 1 as id union all select 1", overwrite, /duplicate.*Correct or filter/is],
      ["select 1 as id, 'long' as name", overwrite, /too long/],
      ["select 1 as id, 0.125 as price", overwrite, /cannot hold 0.125 exactly/],
      ["select 3000000000 as id", overwrite, /cannot hold 3000000000/],
      ["select 1 as id, 'x' as nane", overwrite, /has no column nane.*name/],
      ["select date'2027-01-01' as id", overwrite, /id is date, but the table's is int/],
      ["select if(id < 9000, id, raise_error('stop')) as id from range(9001)", overwrite, /stop/],
      ["select 1 as id union all select 1", upsert, /Several rows have the key \(1\)/],
      ["select int(null) as id", upsert, /key id is null/],
      ["select 'a' as name", { ...upsert, upsertKeyColumns: "name" }, /unique index on just \(name\)/],
    ]) {
      expect.soft(await failureOf(write(sql, "stock", options))).toMatch(message);
    }
    expect(await rows()).toBe(expected);
    expect(await query("select table_name from information_schema.tables where table_name like 'hibana%'")).toEqual([]);
  });

  test("names stay names, and a table that has only rows is replaced", async () => {
    const [table, name] = ['"a ""b`; --"', "x\"`'; drop table stock; -- ?"];
    await write("select 1 as old", table);
    await spark
      .sql("select 'k' as key, 'v'")
      .toDF("key", name)
      .write.jdbc(url, table, { mode: "overwrite", createTableColumnTypes: "key VARCHAR(5)" });
    expect(await read(table).collect()).toEqual([{ key: "k", [name]: "v" }]);
    for (const _ of [1, 2]) await read(table).write.jdbc(url, "keyed", { mode: "append", upsertKeyColumns: "key" });
    expect(await read("keyed").collect()).toEqual([{ key: "k", [name]: "v" }]);
    expect(await failureOf(read("stock; drop table stock").count())).toMatch(/is not the name of a table/);
  });

  test("SQL reads and writes a table through the catalog", async () => {
    vi.stubEnv("LISTED_PASSWORD", PASSWORD);
    onTestFinished(() => void vi.unstubAllEnvs());
    const login = `url '${url.split("?")[0]}', user 'etl', passwordEnv 'LISTED_PASSWORD'`;
    const options = `${login}, dbtable 'listed', partitionColumn 'id', lowerBound 0, upperBound 9, numPartitions 2`;
    await spark.sql(`create table listed using jdbc options (${options}) as select id from range(3)`);
    await spark.sql("insert into listed values (7)");
    expect(await spark.sql("select sum(id) as total from listed").first()).toEqual({ total: 10 });
    await spark.sql("insert overwrite listed values (8)");
    expect(JSON.stringify(await spark.sql("describe extended listed").collect())).not.toContain("w0rd");
    await spark.sql("drop table listed");
    expect(await query("select id from listed")).toEqual([["8"]]);
  });

  test("the manual's examples run as shown", async () => {
    const page = fs.readFileSync(new URL("../../docs/databases.md", import.meta.url), "utf8");
    const blocks = Array.from(page.matchAll(/^```ts no-run\n(.*?)^```$/gms), ([, code]) => `{${code}}`);
    const checked = blocks.join("").replace(/^(.+); \/\/ => (.+)$/gm, "expect($1).toEqual($2);");
    const AsyncFunction = (async () => {}).constructor;
    await AsyncFunction("spark", "url", "password", "expect", checked)(spark, url.split("?")[0], PASSWORD, expect);
    expect(await query("select count(*) from totals")).toEqual([["7"]]);
  });

  test("each way of not getting in has one message, without the password", async () => {
    const closed = url.replace(String(port), String(await reservePort()));
    for (const [address, options, message] of [
      [closed, {}, /^Cannot reach .*ECONNREFUSED.*Check the host and port/],
      [url, { password: `${PASSWORD}!` }, /Check the options user and password/],
      [url, { sslmode: "require" }, /choose another sslmode/],
      [url, {}, /absent.*Check dbtable/],
      [url.replace(/\/\w+\?/, "/other?"), {}, /Check the database's name/],
      [`${url}&w0rd`, {}, /password that has signs/],
      [`${url}&fetchsiz=1`, {}, /no option "fetchsiz"/],
      [url.replace(/:\w+:/, ":oracle:"), {}, /Other databases are not supported/],
    ]) {
      const said = await failureOf(spark.read.jdbc(address, "absent", options).count());
      expect.soft(said).toMatch(message);
      expect(said).not.toContain("w0rd");
    }
    expect(await planOf(read("(select 1 as one) t"))).not.toContain("w0rd");
  });
});

test("PostgreSQL's own types are read, and written back to a table that keeps its grants", async () => {
  await postgres.query(String.raw`
    create type mood as enum ('sad', 'glad');
    create table own (u uuid, j jsonb, m mood, c char(3), t time, n numeric, f float8, ints bigint[], grid text[][], ats timestamptz[], blobs bytea[], bc date);
    insert into own values ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": 1.10}', 'glad', 'a', '23:59:59.000001', 0.000000000000000001, 'NaN',
      '{9007199254740993,NULL}', '{{"a\"\\,",NULL},{"NULL",""}}', '{"2027-01-01 00:00:00.000001+00"}', '{"\\x00ff"}', '0044-03-15 BC'),
      (null, null, null, null, null, null, '-Infinity', '{}', '{}', null, null, null);
    create table own_copy (like own); grant select on own_copy to public`);
  const own = spark.read.jdbc(postgres.url, "Public.OWN");
  expect(await typesOf(own)).toBe(
    "string string string string string decimal(38,18) double array<bigint> array<array<string>> array<timestamp> array<binary> date",
  );
  expect(await own.select("c", "ints", "grid").first()).toEqual({
    c: "a  ",
    ints: [9007199254740993n, null],
    grid: [
      ['a"\\,', null],
      ["NULL", ""],
    ],
  });
  await own.write.mode("overwrite").jdbc(postgres.url, "own_copy");
  expect(await postgres.query("table own_copy")).toEqual(await postgres.query("table own"));
  expect(await postgres.query("select has_table_privilege('public', 'own_copy', 'select')")).toEqual([["t"]]);

  const select = (values, options?) => spark.read.jdbc(postgres.url, `(select ${values} as v) t`, options).collect();
  for (const value of [
    "1 / 3.0",
    "'NaN'::numeric(5,2)",
    "'infinity'::date",
    "'-infinity'::timestamptz",
    "'{{1}}'::int[]",
  ]) {
    expect.soft(await failureOf(select(value)), value).toMatch(/The column v holds .*customSchema/);
  }
  expect(await select("1 / 3.0", { customSchema: "v decimal(4,2)" })).toEqual([{ v: 0.33 }]);
  expect(await select("current_setting('my.v')", { sessionInitStatement: "set my.v = 'set'" })).toEqual([{ v: "set" }]);
  expect(await select("timestamp '2027-01-01'", { preferTimestampNTZ: false })).toEqual([
    { v: new Date("2027-01-01T05:00Z") },
  ]);
  expect(await failureOf(select("1 / (9000 - generate_series(1, 9000))"))).toMatch(/division by zero/);
  expect((await select("repeat('é', 3000000)"))[0].v).toHaveLength(3000000);
});

test("decimals of every size and times of every era cross COPY's binary form unchanged", async () => {
  const shapes = [1, 4, 5, 9, 10, 15, 16, 18, 19, 38].flatMap(p =>
    [...new Set([0, 1, p >> 1, p - 1, p])].map(s => [p, s]),
  );
  const decimals = shapes.map(
    ([p, s]) =>
      `((array['', '-'])[1 + n % 2] || left(digits, 1 + n % ${p}) || 'e-${s}')::numeric(${p},${s}) as d${p}_${s}`,
  );
  await postgres.query(`create table digits as select ${decimals},
      timestamptz '2000-01-01' + (n - 1000) ^ 5 * interval '97 microseconds' as at, date '2000-01-01' + (n - 1000) * 2001 as day
    from generate_series(1, 2500) n, translate(repeat(md5(n::text), 2), 'abcdef', '000999') digits`);
  const read = spark.read.jdbc(postgres.url, "digits");
  const names = shapes.map(([p, s]) => `d${p}_${s}`);
  const texts = await read
    .orderBy("day")
    .selectExpr(`concat_ws(' ', ${names}, unix_micros(at), unix_date(day)) as line`)
    .collect();
  const own = `concat_ws(' ', ${names}, (extract(epoch from at) * 1e6)::bigint, day - date '1970-01-01')`;
  expect(texts.map(({ line }) => line)).toEqual(
    (await postgres.query(`select ${own} from digits order by day`)).flat(),
  );
  await read.write.jdbc(postgres.url, "digits_copy");
  expect(await postgres.query("table digits_copy order by day")).toEqual(
    await postgres.query("table digits order by day"),
  );
});

test("a table that is published is filled in place", async () => {
  await postgres.query(
    "create table published (id bigint); set role postgres; create publication everything for all tables",
  );
  onTestFinished(() => postgres.query("drop publication everything; set role etl"));
  const identity = () => postgres.query("select 'published'::regclass::oid");
  const before = await identity();
  for (const table of ["published", "unpublished"])
    await spark.range(3).write.mode("overwrite").jdbc(postgres.url, table);
  expect(await identity()).toEqual(before);
  expect(await postgres.query("select count(*) from published, unpublished")).toEqual([["9"]]);
});

test("MariaDB's own types are read, and a zero date only when the user says how", async () => {
  await mariadb.query(`create table own (u bigint unsigned, i int unsigned, flag tinyint(1), b bit(9), y year, t time(6), e enum('a'), j json,
    wide decimal(65,30), day date, at datetime)`);
  await mariadb.query(
    `insert into own values (18446744073709551615, 4294967295, 1, 257, 2027, '-838:00:00.000001', 'a', '{"é": 1}', 1.5, 0, 0)`,
  );
  const read = options => spark.read.jdbc(mariadb.url, "own", options);
  expect(await failureOf(read({}).collect())).toMatch(/zero date. Set zeroDateTimeBehavior/);
  const own = read({ zeroDateTimeBehavior: "CONVERT_TO_NULL" }).where("day is null");
  expect(await typesOf(own)).toBe(
    "decimal(20,0) bigint boolean binary smallint string string string decimal(38,18) date timestamp_ntz",
  );
  expect(await textsOf(own)).toEqual([
    [
      "18446744073709551615",
      "4294967295",
      "true",
      "\x01\x01",
      "2027",
      "-838:00:00.000001",
      "a",
      '{"é": 1}',
      "1.500000000000000000",
      null,
      null,
    ],
  ]);
  await own.write.mode("append").jdbc(mariadb.url, "own");
  expect(await mariadb.query("select count(*) from own group by u, i, flag, b, y, t, e, j, wide")).toEqual([["2"]]);
  const append = sql => failureOf(spark.sql(sql).write.mode("append").jdbc(mariadb.url, "own"));
  expect(await append("select timestamp_ntz'2027-01-01 00:00:00.5' as at")).toMatch(/cannot hold/);
  await mariadb.query(`create table parent (id int primary key, d double(5,2), w decimal(50,2));
    create table child (id int, foreign key (id) references parent (id) on delete cascade)`);
  const fill = (sql, mode) =>
    failureOf(spark.sql(`select 1 as id, ${sql}`).write.jdbc(mariadb.url, "parent", { mode }));
  expect(await fill("0.12 as d", "overwrite")).toMatch(/would change child too/);
  for (const name of ["d", "w"]) expect(await fill(`0.125 as ${name}`, "append")).toMatch(/cannot hold 0.125/);
  expect(await fill("0.12e0 as d, 0.12e0 as w", "append")).toBe("no error");
  await mariadb.query("update own set flag = 2");
  expect(await failureOf(read({}).where("flag").select("flag").collect())).toMatch(/holds 2. Set tinyInt1isBit/);
});

test.each(["password 'w0rd'", "'password' = 'w0rd'", "url 'jdbc:mysql://h/d?password=w0rd'", "url 'mysql://u:w0rd@h'"])(
  "a syntax error does not show %s",
  async option => {
    const said = await failureOf((async () => spark.sql(`select ) options (${option})`).collect())());
    expect(said).toContain(option.replace("w0rd", "****"));
  },
);
