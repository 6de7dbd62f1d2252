// The edges of each type: the widest decimals, the longest intervals, odd years and bytes that are not text.
// Lists of [title, what follows FROM, expressions], as in expressions.mjs.
const ONE_ROW = "VALUES (1) AS t(one)";

const quoted = texts => `VALUES ${texts.map(text => `('${text}')`).join(", ")}, (NULL) AS t(s)`;

/** Digits with no pattern, of every length up to `most`. */
const digits = (seed, most) => String(BigInt(seed + 2) ** 131n).slice(3, 4 + ((seed * 7) % most));
const decimal = (seed, whole, scale) =>
  `CAST('${seed % 3 ? "" : "-"}${whole ? digits(seed, whole) : 0}.${digits(seed + 50, 38).repeat(3)}' AS DECIMAL(38,${scale}))`;
const decimalRow = n =>
  `(${decimal(n, 20, 18)}, ${decimal(n * 2 + 1, 20, 18)}, ${decimal(n + 7, 0, 37)}, ${decimal(n + 11, 31, 6)})`;
const WIDE_DECIMALS = `VALUES ${Array.from({ length: 12 }, (_, n) => decimalRow(n)).join(", ")} AS t(a, b, small, large)`;

const NINES = `${"9".repeat(38)}BD`;
const SUM_TOO_WIDE = `VALUES (${NINES}), (${NINES}), (NULL) AS t(d)`;
const LONG_INTERVALS = `VALUES (INTERVAL 106751990 DAY, INTERVAL 178956970 YEAR), (INTERVAL 9 DAY, INTERVAL 9 YEAR) AS t(d, y)`;

const ODD_YEARS = `VALUES (make_timestamp(-7, 6, 5, 13, 0, 0)), (make_timestamp(0, 1, 1, 0, 0, 0.5)), (make_timestamp(33, 12, 31, 1, 2, 3)),
  (make_timestamp(12345, 6, 9, 13, 0, 0)), (TIMESTAMP '2024-05-06 00:08:09.123456'), (NULL) AS t(t)`;

export const ANSWERED = [
  [
    "a whole number beside a decimal",
    ONE_ROW,
    `
    20.0 / 3; 20.0 / CAST(3 AS INT); 20.0 / 3L; 20.0 / CAST(3 AS BIGINT); 20.0 * 3Y; 20.0 * -3; 20.5 % CAST(3 AS INT); 20.0 / int(3)
    CAST(1 AS BIGINT) / CAST(1 AS DECIMAL(20,0)); 1.5 + 9007199254740993L; try_divide(20.0, 3)`,
  ],
  [
    "decimals of 38 digits",
    WIDE_DECIMALS,
    `
    a + b; a - b; a + small; large - small; large + a; a * small; small * small; large * small; try_multiply(a, b); try_multiply(a, large)
    a / b; small / a; a / large; try_divide(large, small); try_divide(large, a); a % b; a div b; a / 7; a * 100`,
  ],
  [
    "rounding at the last digit of a decimal",
    ONE_ROW,
    `
    CAST(2 AS DECIMAL(15,4)) / CAST(7 AS DECIMAL(15,4)) * 100; 21.500000000000000000 * 4.0000000000000000000; ${NINES} * 0.1
    CAST(1.5 AS DECIMAL(38,18)) * CAST(-2.000000333333333333 AS DECIMAL(38,18)); try_add(${NINES}, 1); try_divide(${NINES}, 0.001)
    ${"9".repeat(32)}.123456 - 0.00000050000; -${"9".repeat(32)}.123456 + 0.00000050001; ${"9".repeat(32)}.123456 + 0.00000050000
    CAST(10 AS DECIMAL(38,0)) % 0.7; CAST(10 AS DECIMAL(38,0)) div 0.7; CAST(double('NaN') AS DECIMAL(9,2)); CAST(float('-inf') AS DECIMAL(9,2))`,
  ],
  ["totals of wide decimals", WIDE_DECIMALS, "try_sum(large); try_avg(small / 100); sum(large); try_avg(large / 1000)"],
  ["a total of more than 38 digits", SUM_TOO_WIDE, "try_sum(d); try_avg(d)"],
  [
    "the least whole numbers",
    "VALUES (-2147483648, -9223372036854775808L, -1), (7, 7L, -2), (7, 7L, NULL) AS t(i, l, m)",
    "i % -1; i % m; l % m; pmod(i, m); try_mod(l, -1)",
  ],
  [
    "numbers that are not finite",
    ONE_ROW,
    `
    pow(1D, double('NaN')); pow(-1D, double('inf')); pow(double('NaN'), 0); width_bucket(2D, 9, double('-inf'), 4); width_bucket(double('inf'), 0, 1, 4)
    width_bucket(1, 0, 2, 9223372036854775807L); string(width_bucket(1, 0, 2, 9223372036854775806L)); timestamp_seconds(double('NaN'))`,
  ],
  [
    "nulls and zeros",
    ONE_ROW,
    `
    zeroifnull(NULL); zeroifnull('5'); zeroifnull(1Y); zeroifnull(1.5); nullifzero('5'); nullifzero('0'); nullifzero(1Y); regexp_instr('tea', NULL)
    sort_array(array(2, 5), CAST(NULL AS BOOLEAN)); months_between('2024-01-02', '2024-02-02', CAST(NULL AS BOOLEAN)); str_to_map('a:b', ',', string(NULL))
    greatest(array(1, NULL), array(1, 2), NULL); least(named_struct('a', 1), named_struct('a', int(NULL)))`,
  ],
  [
    "keys of another type",
    "VALUES (map(1, 'a', 2, 'b'), 1.5D), (map(2, 'c'), 2D), (NULL, 1D), (map(1, 'd'), NULL) AS t(m, k)",
    `
    try_element_at(m, k); map_contains_key(m, k); map_zip_with(m, map(1.5D, 'x', 1D, 'y'), (key, a, b) -> concat_ws('', a, b))
    map_zip_with(map(1.${"2".repeat(35)}, 'a'), map(${"3".repeat(36)}BD, 'b'), (key, a, b) -> concat_ws('', a, b))`,
  ],
  [
    "the names of a struct's fields",
    "VALUES (named_struct('lat', 4, 'lon', 9)) AS t(p)",
    "struct(p.*) AS a; struct(1 AS z, p.*) AS b; struct(p['lat'], p.lon + 1) AS c",
  ],
  [
    "bytes that are not text",
    "VALUES (X'C8C9CA', X'C9', 2), (X'C8', X'8C', 4), (X'', X'', 1), (X'18C9', X'8C', 0), (NULL, X'01', 1), (X'FF', NULL, NULL) AS t(b, p, n)",
    `
    hex(lpad(b, n)); hex(rpad(b, n)); hex(lpad(b, 6, X'0102')); hex(rpad(b, n, p)); hex(left(b, n)); hex(overlay(b PLACING p FROM 2)); hex(elt(2, b, p))
    hex(overlay(b PLACING p FROM 1 FOR n)); contains(b, p); startswith(b, p); endswith(b, X'CA'); typeof(lpad(b, n)); typeof(lpad(b, n, 'x'))`,
  ],
  ["base64", quoted(["QUJDRA==", "QU JD RA", "QUJDRA= =", "QUJDRA== ", "QUJDRA="]), "try_to_binary(s, 'base64')"],
  [
    "intervals to the microsecond",
    ONE_ROW,
    `
    INTERVAL '4.0000009' SECOND; INTERVAL '-1 02:03:04.9999999' DAY TO SECOND; INTERVAL '106751990 04:00:54.775807' DAY TO SECOND / 7L AS a
    INTERVAL '-106751991 04:00:54.775808' DAY TO SECOND AS b; INTERVAL -7 MONTH / 2; try_add(INTERVAL 106751990 DAY, INTERVAL 9 DAY)
    try_subtract(INTERVAL -178956970 YEAR, INTERVAL 9 YEAR); try_multiply(INTERVAL 106751990 DAY, 2); INTERVAL 1 DAY - INTERVAL 30 HOUR`,
  ],
  [
    "totals of intervals",
    LONG_INTERVALS,
    "try_sum(d); try_avg(d); try_sum(y); try_avg(y); sum(y / 4); avg(y / 4); avg(d / 7)",
  ],
  [
    "years before 1 and after 9999",
    ODD_YEARS,
    `
    t; date(t); CAST(t AS TIMESTAMP_NTZ); timestamp(string(t)) = t; date(string(t)) = date(t); to_json(struct(t, date(t) AS d)) AS j
    date_format(t, 'yyyy-MM-dd y yy yyyyy'); date_format(t, 'G GGGG yyyy'); to_date(date_format(t, 'yyyy/MM/dd'), 'yyyy/MM/dd')
    date_format(t, 'QQQQ F DD O OOOO ZZZZ ZZZZZ XXXX xxxxx')`,
  ],
  [
    "a day of the year",
    quoted(["2024-03-075", "2024-04-075", "2023-12-366", "2024-12-366", "2024-01-000"]),
    "try_to_timestamp(s, 'yyyy-MM-DDD'); try_to_timestamp(substr(s, 6), 'MM-DDD'); try_to_timestamp(left(s, 4) || right(s, 4), 'yyyy-DDD')",
  ],
  [
    "fields of a pattern",
    ONE_ROW,
    `
    to_timestamp('07.2502024-05-06', 'ss.SSSyyyy-MM-dd'); to_timestamp('24:30', 'kk:mm'); to_timestamp('11:30 PM', 'KK:mm a'); to_timestamp('12:30', 'hh:mm')
    try_to_timestamp('13 AM', 'HH a'); to_date('0044 BC', 'yyyy G'); try_to_timestamp('2024 2025', 'yyyy yyyy'); to_date('15-074', 'dd-DDD')
    to_timestamp('1.123456789', 's.SSSSSSSSS'); to_timestamp('2024 07 GMT+2', 'yyyy HH O'); to_timestamp_ntz('2024 07 +02', 'yyyy HH X')
    try_to_timestamp('2023-02-29', 'yyyy-MM-dd'); try_to_timestamp('2024-01-01 24:00', 'yyyy-MM-dd HH:mm'); from_csv('2023-366', 'd date', map('dateFormat', 'yyyy-DDD'))`,
  ],
  [
    "zones and signs in a cast",
    quoted([
      ...["UTC+2", " GMT-3:30", "+1:0", " +0530", ".5 PST", " UT", " Mars/Base", "+19:00", ".", ".1234567891"].map(
        end => `2024-05-06 07:08:09${end}`,
      ),
      ...["+2024-05-06", "-0007-06-05", "2024-05-06T", "2024-05-06 07:08:60", "12024-05-06 1:2"],
    ]),
    "try_cast(s AS TIMESTAMP) AS a; try_cast(s AS TIMESTAMP_NTZ) AS b; try_cast(s AS DATE) AS c",
  ],
  [
    "words for days, and times of day",
    ONE_ROW,
    `
    DATE 'epoch' AS a; TIMESTAMP 'epoch' AS b; to_date('epoch'); DATE 'today' > DATE '2025-01-01' AS c; datediff(DATE ' Tomorrow', DATE 'yesterday') > 0 AS d
    hour('08:15:00'); minute('T08:15'); hour('08:15:00+02:00'); try_cast('08:15:00' AS DATE); make_timestamp(2024, 5, 6, 7, 8, 60)`,
  ],
  [
    "JSON that does not fit its schema",
    quoted([
      "[7, null, 9]",
      '[7, "x"]',
      "[7, 1.5]",
      '[{"a": 1}, 2]',
      '[{"a": "x", "b": 1}]',
      '{"a": 1, "b": "x"}',
      '{"a": [1, "x"], "b": 2}',
      '[[1], ["x"]]',
      "[4,",
    ]),
    `
    from_json(s, 'array<int>'); from_json(s, 'array<array<int>>'); from_json(s, 'array<map<string,int>>'); from_json(s, 'map<string,int>')
    from_json(s, 'a array<int>, b int'); from_json(s, 'array<struct<a: int, b: int>>')`,
  ],
  [
    "JSON and CSV constants",
    ONE_ROW,
    `
    json_array_length('[4,'); json_object_keys('oops'); from_json('oops', 'a int'); from_json('', 'array<int>'); get_json_object('[', '$[*]')
    from_json('{"a": [12345678901234567890123.45, "1,000.25", 1e2]}', 'a array<decimal(30,2)>')
    string(from_json('["NaN", "-INF", 1]', 'array<double>')); from_json('{"t": 1700000000, "b": "QUJD"}', 't timestamp, b binary')
    to_csv(struct('#a', '#b')); from_csv('"1,234.5"', 'd decimal(9,1)'); to_json(map(named_struct('p', 'a', 'q', NULL), 1)); to_json(map(array(1, 2), 1))`,
  ],
];

export const REFUSED = [
  [
    "values past the edge of their type",
    ONE_ROW,
    `
    ${NINES} * 10; ${NINES} * 1.5; ${NINES} + 1; 1e309; 3.5e39F; INTERVAL 106751992 DAY; INTERVAL 178956971 YEAR; INTERVAL '1 25' DAY TO HOUR
    INTERVAL 106751990 DAY + INTERVAL 9 DAY; make_dt_interval(2147483647); DATE '2024-01-05' + INTERVAL '1 month 10 days' * 2
    make_timestamp(2024, 5, 6, 7, 8, 60.5); make_timestamp(2024, 5, 6, 24, 0, 0); timestamp_seconds(1.0000005); to_date('2023-366', 'yyyy-DDD')
    date_format(now(), 'kkk'); regexp_extract_all('a', '(a)', -1); to_binary('QUJDRA= =', 'base64'); nth_value(one, 0) OVER (ORDER BY one)
    round(one) WITHIN GROUP (ORDER BY one); count(one) OVER (ORDER BY one RANGE BETWEEN 1 FOLLOWING AND 1 PRECEDING)`,
  ],
  ["a sum of more than 38 digits", SUM_TOO_WIDE, "sum(d); avg(d)"],
];
