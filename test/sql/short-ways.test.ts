// Many functions have a short way for their usual arguments. These cases lie at the edges of those ways.
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());

/** An expression of a row whose `id` is 0, and Spark 4.1's answer as text: in UTC, and in New York if that differs. */
const CASES = [
  ["round(id + 1.005d, 2)", "1.01"],
  ["round(id + 1.0049999999999997d, 2)", "1.0"],
  ["bround(id - 2.665d, 2)", "-2.66"],
  ["bround(id + 2.675d, 2)", "2.68"],
  ["round(id - 0.001d, 2)", "0.0"],
  ["round(decimal(id) + 99.95, 1)", "100.0"],
  ["round(cast(id - 0.05 AS decimal(38, 2)), 1)", "-0.1"],
  [
    "array(id + 1e7d, id - 12345678.9d, id + 1.5e22d, id + 1.25e-4d, id + 1e-5d, float(id + 1e16))",
    "[1.0E7, -1.23456789E7, 1.5E22, 1.25E-4, 1.0E-5, 1.0000000272564224E16]",
  ],
  ["bigint(timestamp_micros(id - 1))", "-1"],
  [
    "unix_seconds(timestamp(timestamp_ntz'2020-11-01 01:30:00' + make_interval(0, 0, 0, id)))",
    "1604194200",
    "1604208600",
  ],
  [
    "unix_seconds(timestamp(timestamp_ntz'2020-03-08 02:30:00' + make_interval(0, 0, 0, id)))",
    "1583634600",
    "1583652600",
  ],
  ["timestamp_seconds(id + 1583600000) + INTERVAL 1 DAY", "2020-03-08 16:53:20", "2020-03-08 11:53:20"],
  ["date_trunc('day', timestamp_seconds(id + 1604250000))", "2020-11-01 00:00:00"],
  [
    "to_utc_timestamp(timestamp_seconds(id + 1603593000), 'Europe/Paris')",
    "2020-10-25 00:30:00",
    "2020-10-24 20:30:00",
  ],
  ["try_to_timestamp(concat('1/2/2020 12:0', id, ' AM'), 'M/d/yyyy h:mm a')", "2020-01-02 00:00:00"],
  ["try_to_timestamp(concat('2/30/2020 1:0', id, ' PM'), 'M/d/yyyy h:mm a')", null],
  [
    "try_to_timestamp(concat('01/FEB/202', id, ':03:04:05 -0030'), 'dd/MMM/yyyy:HH:mm:ss Z')",
    "2020-02-01 03:34:05",
    "2020-01-31 22:34:05",
  ],
  [
    "try_to_timestamp(concat('2020-01-02T03:04:05.12', id, 'Z'), \"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\")",
    "2020-01-02 03:04:05.12",
    "2020-01-01 22:04:05.12",
  ],
  ["try_to_timestamp(concat('7', id, '0102'), 'yyMMdd')", "2070-01-02 00:00:00"],
  ["split(concat('a|b||', id, '|'), '[|]')", "[a, b, , 0, ]"],
  ["split(concat('a.b..', id), '\\\\.', 3)", "[a, b, .0]"],
  ["split(concat('aaa', id), 'aa', 1)", "[aaa0]"],
  ["regexp_replace(concat('a.b', id), '\\\\.', '$0$0')", "a..b0"],
  ["regexp_replace(concat('a b\\tc \\n ', id), '\\\\s+', ' ')", "a b c 0"],
  ["array(trim(concat(' é ', id)), rtrim(concat(' ', id)), reverse(concat('a\\r\\n', id)))", "[é 0,  0, 0\n\ra]"],
  [
    "array(substring(concat('ab', id), 0, 2), substring(concat('é', id), -4), substring(concat('ab', id), -4, 2))",
    "[ab, é0, a]",
  ],
  ["array(array_min(array(-double(id), 0d)), array_max(array(id, NULL, double('nan'))))", "[-0.0, NaN]"],
  ["map('B', id, 'a', 1.5, '1', NULL)", "{B -> 0.0, a -> 1.5, 1 -> null}"],
  ["map('a', id, 'A', 1)", "{a -> 0, A -> 1}"],
  [
    "hash(id - 1, 'é', NULL, -double(id), double('nan'), true, date'2020-01-02', 1.5, cast(-1.5 AS decimal(30, 2)))",
    "1994137189",
  ],
  ["hash(array(id, NULL), map('a', 1.5), named_struct('2', id, '1', x'ff'), repeat('é', 3000))", "-2075824383"],
  ["xxhash64(id - 9007199254740993, repeat('abc', 15), float(id), timestamp_micros(id), 7)", "4054936586953885541"],
  [
    "array(shiftright(id - 5, 1), shiftright(id - 5, 65), shiftright(int(id) - 5, -1), shiftright(tinyint(id - 5), 9))",
    "[-3, -3, -1, -1]",
  ],
];

test.each([
  ["UTC", 1],
  ["America/New_York", -1],
])("the answers are Spark's in %s", async (zone, place) => {
  await spark.conf.set("spark.sql.session.timeZone", zone);
  const [row] = await spark
    .range(1)
    .selectExpr(...CASES.map(([text], i) => `string(${text}) AS c${i}`))
    .collect();
  expect(CASES.map(([text], i) => [text, row[`c${i}`]])).toEqual(CASES.map(each => [each[0], each.at(place)]));
});
