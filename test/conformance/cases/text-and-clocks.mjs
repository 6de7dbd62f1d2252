// Where Java and DuckDB read text and clocks differently.
import { answered } from "./functions.mjs";

const withSetting = (key, value, usual, each) => ({
  ...each,
  js: async given => {
    given.spark.conf.set(key, value);
    return each.js(given).finally(() => given.spark.conf.set(key, usual));
  },
  py: `
    spark.conf.set("${key}", "${value}")
    def answer():${each.py.replaceAll("\n", "\n  ")}
    try:
      result = answer()
    finally:
      spark.conf.set("${key}", "${usual}")
    return result`,
});

const inZone = (zone, each) => withSetting("spark.sql.session.timeZone", zone, "UTC", each);

const instants = text => text.split(/\s*(?:; |\n)\s*/).map((time, i) => `unix_micros(${time}) AS t${i}`);

const CLOCK_READINGS = `(SELECT s, timestamp(s) AS t, to_timestamp_ntz(s, 'yyyy-MM-dd HH:mm:ss') AS local FROM
  VALUES ('2024-11-03 00:59:59'), ('2024-11-03 01:00:00'), ('2024-11-03 01:30:00'), ('2024-11-03 02:00:00'),
  ('2024-11-02 01:30:00'), ('2024-11-04 01:30:00'), ('2024-03-10 02:30:00'), ('2024-03-10 03:30:00'),
  ('2024-11-03 00:30:00'), (NULL) AS v(s))`;

const ON_THE_CLOCK = instants(`t; to_timestamp(s, 'yyyy-MM-dd HH:mm:ss'); timestamp(local); timestamp(s || '-08:00')
  timestamp(s || ' America/Los_Angeles'); to_timestamp(s || ' -08:00', 'yyyy-MM-dd HH:mm:ss XXX'); date_trunc('hour', t)
  make_timestamp(2024, 11, 3, hour(t), 30, 0); to_utc_timestamp(t - INTERVAL 7 HOURS, 'America/Los_Angeles')
  timestamp(convert_timezone('America/Los_Angeles', 'UTC', local)); t + INTERVAL 1 DAY; t - INTERVAL 1 DAY; timestampadd(HOUR, 1, t)`);

const LINES = String.raw`VALUES ('café au lait'), ('naïve é_1 火山'), ('one\n'), ('one\ntwo\n\n'), ('one\r\n'), ('one\rtwo'), ('one'),
  ('a\u000Bb'), (''), (NULL) AS t(s)`;

const PATTERNS =
  String.raw`s RLIKE 'caf\\b'; regexp_replace(s, '\\b', '|'); regexp_extract_all(s, '\\b\\w+\\b', 0); regexp_replace(s, '\\B', '-')
  s RLIKE 'one$'; s RLIKE '^[a-z]+$'; regexp_replace(s, 'e$', '!'); regexp_replace(s, '$', '!'); regexp_extract(s, '(\\w+)$'); regexp_count(s, 'o$|e$')
  regexp_replace(s, '\\s+$', ''); split(s, 'e$'); s RLIKE 'one\\Z'; s RLIKE 'one\\z'; s RLIKE '\\Aone$'; regexp_replace(s, '(?m)[eo]$', '!'); s RLIKE '[$]'
  regexp_replace(s, '(?i)ONE$', '!'); regexp_substr(s, '.+$'); regexp_extract(s, '(.*)'); regexp_extract(s, '(?s)(.*)'); regexp_replace(s, '\\s', '_')
  regexp_replace(s, '[^\\S]', '_'); s NOT RLIKE '(one|two)$'; regexp_replace(s, '\\R', '/')`.split(/\s*(?:; |\n)\s*/);

const CLASSES = [
  ...String.raw`[a-c[0-9]] []a] [^]a] [\\s-a] [\\w-.]+$ \\x{e9}$ \\pL$ \\p{IsLl} ]\\d [a\\-z]`
    .split(" ")
    .map(pattern => `regexp_replace(s, '${pattern}', '_')`),
  "regexp_replace(s, '(?<letter>b)', '<$' '{letter}>')",
];

const LETTERS = "VALUES ('ﬁne ﬄ'), ('ŉ ǰ ΐ'), ('ßa straße'), ('ᾳ և'), ('ǆa'), ('🔥é'), ('plain'), (NULL) AS t(s)";

const DOUBLES = `SELECT x, float(x) AS f, id FROM VALUES (1, 1e10D), (2, 1.5e-5D), (3, 12345678.9D), (4, -1e21D), (5, 100D), (6, 0.001D),
  (7, double('NaN')), (8, double('-Infinity')), (9, NULL) AS t(id, x)`;

const written = (name, query, format) => ({
  name,
  given: { query, format },
  js: async ({ spark, tmp, given, parts }) => {
    await spark.sql(given.query).coalesce(1).write.format(given.format).save(`${tmp}/out`);
    return parts(`${tmp}/out`);
  },
  py: `spark.sql(given.query).coalesce(1).write.format(given.format).save(tmp + "/out") or parts(tmp + "/out")`,
});

export default [
  inZone("America/Los_Angeles", answered("times that the clocks show twice, or never", CLOCK_READINGS, ON_THE_CLOCK)),
  inZone(
    "America/Havana",
    answered("a midnight that comes twice", CLOCK_READINGS, instants("timestamp(date(t)); date_trunc('day', t)")),
  ),
  answered("the edges of words and lines", LINES, PATTERNS),
  answered("classes and named groups", "VALUES ('a-b ]9.é'), ('x b\\n') AS t(s)", CLASSES),
  answered(
    "windows and VALUES with keys that JavaScript computes",
    "VALUES ('b', length(regexp_replace('ab', 'b$', ''))), ('ab', 1) AS t(s, n) ORDER BY s",
    [
      "n",
      "rank() OVER (PARTITION BY regexp_replace(s, 'a?b$', '') ORDER BY hash(s)) AS place",
      "sum(n) OVER (ORDER BY floor(rand())) AS total",
    ],
  ),
  inZone(
    "America/Los_Angeles",
    answered("spans across a change of the clocks", CLOCK_READINGS, [
      ...["months_between(t, DATE '2024-01-31')", "unix_timestamp(local)"].map((each, i) => `${each} AS n${i}`),
      ...instants(
        "timestampadd(HOUR, 24, t); timestampadd(MINUTE, -1500, t); t - INTERVAL 25 HOURS; t - make_interval(0, 1, 0, 5, 3)",
      ),
    ]),
  ),
  answered(
    "a month is not 30 days",
    "(SELECT d, timestamp(d) AS t FROM VALUES (DATE '2024-01-01'), (DATE '2024-02-01'), (DATE '2024-03-31') AS v(d)) ORDER BY d",
    [
      ...["1 MONTH", "30 DAYS"].flatMap(span => [
        ...[`d + INTERVAL ${span}`, `t - INTERVAL ${span}`, `sequence(d, d + 61, INTERVAL ${span})`],
        `count(*) OVER (ORDER BY d RANGE INTERVAL ${span} PRECEDING)`,
        `max(t + INTERVAL ${span}) OVER ()`,
      ]),
      ...["add_months(d, 12)", "d + INTERVAL 360 DAYS", "timestampadd(MONTH, 2, t)", "timestampadd(DAY, 60, t)"],
      ...["t - make_interval(0, 1, 0, 1)", "t - make_interval(0, 0, 0, 31)", "d - make_interval(0, 1, 0, 1)"],
    ].map((each, i) => `${each} AS n${i}`),
  ),
  withSetting(
    "spark.sql.mapKeyDedupPolicy",
    "LAST_WIN",
    "EXCEPTION",
    answered(
      "the last value of a repeated key wins",
      "VALUES (array(2, 1, 2, 3, 1), map('a', 1, 'b', 2)), (array(), map()), (NULL, NULL) AS t(a, m)",
      [
        "map_from_arrays(a, transform(a, (x, i) -> nullif(i, 4))) AS arrays",
        "map_from_entries(transform(a, (x, i) -> struct(x, i))) AS entries",
        "transform_keys(m, (k, v) -> 'k') AS keys",
        ...["map_concat(m, map('a', 0))", "map('b', 1, 'a', 2, 'b', 3)", "str_to_map('a:1,b:2,a:3')"],
      ],
    ),
  ),
  answered("capitals of several letters, and widths", LETTERS, [
    ...["upper(s)", "lower(upper(s))", "initcap(s)", "lpad(s, 5, '🔥')", "rpad(s, 4, '.')"],
    ...["format_string('%6s|%-6s|', s, s)", "format_string('%.2s', s)"],
  ]),
  written("doubles in CSV", DOUBLES, "csv"),
  written("doubles in JSON", DOUBLES, "json"),
  written(
    "nested values in JSON",
    `SELECT array(x, NULL) AS a, named_struct('x', x, 'b', binary('hi'), 't', TIMESTAMP '2024-01-02 03:04:05') AS s, map('k', x) AS m, 1.50 AS d FROM (${DOUBLES})`,
    "json",
  ),
  {
    name: "doubles as the names of folders",
    js: async ({ spark, tmp, listing }) => {
      await spark.sql("SELECT explode(array(1e10D, 0.5D)) AS x, 1 AS n").write.partitionBy("x").json(`${tmp}/out`);
      return listing(`${tmp}/out`);
    },
    py: `spark.sql("SELECT explode(array(1e10D, 0.5D)) AS x, 1 AS n").write.partitionBy("x").json(tmp + "/out") or listing(tmp + "/out")`,
  },
  {
    name: "emoji in show",
    js: ({ spark, printed }) => printed(() => spark.sql("SELECT '🔥é火' AS s, 'a' AS `🔥`").show()),
    py: `printed(lambda: spark.sql("SELECT '🔥é火' AS s, 'a' AS \`🔥\`").show())`,
  },
];
