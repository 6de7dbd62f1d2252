// The rarer functions, and the rarer ways to call usual ones, in the lists of expressions.mjs.

const TEXTS = "VALUES ('79927398713'), ('Don\\'t go. It is well-known!'), ('café'), (''), (NULL) AS t(s)";
const KEY = "'sixteen byte key'";

const SPANS = `VALUES (1, INTERVAL 3 MONTH, INTERVAL 90 MINUTE), (2, INTERVAL -14 MONTH, INTERVAL 20 MINUTE), (2, INTERVAL 8 MONTH, INTERVAL -5 MINUTE),
  (7, INTERVAL 0 MONTH, INTERVAL 0 MINUTE), (7, NULL, NULL), (NULL, NULL, NULL) AS t(n, m, d)`;

const CLICKS = `(SELECT who, timestamp('2024-01-01 ' || clock) AS t FROM VALUES ('a', '10:00:00'), ('a', '10:04:00'), ('a', '10:09:00'), ('a', '10:15:00'),
  ('a', '10:15:00'), ('b', '10:02:00'), ('b', '10:30:00'), (NULL, '10:03:00'), ('b', NULL) AS v(who, clock))`;

export const ANSWERED = [
  [
    "character sets, checks and ciphers",
    TEXTS,
    `hex(encode(s, 'UTF-16')); hex(encode(s, 'utf-16le')); hex(encode(s, 'UTF-32')); hex(encode(s, 'ISO-8859-1')); decode(encode(s, 'UTF-16'), 'UTF-16')
    luhn_check(s); quote(s); sentences(s); levenshtein(s, 'cafe', 3); decode(s, 'café', 1, NULL, 2, 3) AS picked; decode(length(s), 0, 'none') AS sized
    is_valid_utf8(s); validate_utf8(s); try_validate_utf8(unhex('C3')) AS cut; make_valid_utf8(unhex('41C342')) AS mended; try_to_binary(s, 'octal') IS NULL AS unknown
    hex(aes_encrypt(s, ${KEY}, 'ECB')); hex(aes_encrypt(s, ${KEY}, 'CBC', 'PKCS', ${KEY})); string(aes_decrypt(aes_encrypt(s, ${KEY}), ${KEY})) AS back
    hex(aes_encrypt(s, ${KEY}, 'GCM', 'NONE', 'twelve bytes', 'more')); try_aes_decrypt(s, ${KEY}) IS NULL AS fails`,
  ],
  [
    "patterns from a column, and flags inside one",
    String.raw`VALUES ('one\n', 'e$'), ('café au', '\\b'), ('aBc abc ABC', 'a(?i)[a-b]c'), ('Ab aB', '(?i:a)b'), ('a\nb', 'a(?s).b'), ('x', NULL) AS t(s, p)`,
    `regexp_replace(s, p, '<$0>'); s RLIKE p; regexp_count(s, p); regexp_instr(s, '(?-i)B|(?i)U'); regexp_replace(s, '[a-c]', '_', 3); regexp_extract(s, p, 0)`,
  ],
  [
    "numbers by a pattern, and parts of URLs from a column",
    `VALUES (1234567.125, '#,##0.00', 'HOST', 1), (-0.5, '$0.#', 'QUERY', 0), (0.256, '0.0%', 'PORT', -1), (0.25, '.00', 'PATH', 3), (NULL, '000', NULL, NULL) AS t(x, p, part, n)`,
    `format_number(x, p); format_number(double(x), p); format_number(x, n); parse_url('https://a.org/b?c=1', part); try_parse_url('https://a.org/' || p, 'PATH')
    bit_count(x > 0); div(n, 2)`,
  ],
  [
    "patterns, units and zones from a column",
    `VALUES (TIMESTAMP '2024-03-10 22:30:15.25', 'dd/MM/yyyy HH:mm', 'MM', 'Asia/Kolkata', 'tue'), (TIMESTAMP '1999-12-31 23:59:59', 'yyyyDDD', 'week', '-03:30', 'SUNDAY'),
      (TIMESTAMP '2024-07-01 00:00:00', NULL, 'never', NULL, NULL) AS v(t, p, unit, zone, weekday)`,
    `date_format(t, p); to_timestamp(date_format(t, p), p); from_unixtime(0, p); date_format(t, 'z'); date_format(t - INTERVAL 70 YEARS, 'zzzz'); trunc(t, unit); date_trunc(unit, t); next_day(t, weekday)
    from_utc_timestamp(t, zone); to_utc_timestamp(t, zone); convert_timezone(zone, timestamp_ntz '2024-01-01 12:00:00') AS here
    convert_timezone('+01:00', zone, timestamp_ntz '2024-01-01 12:00:00') AS there; make_timestamp(2024, 2, 29, 1, 2, 3.5, zone); make_timestamp(date(t))
    make_timestamp_ntz(date(t), TIME '7:08:09.5') AS timed; try_make_timestamp(2023, month(t), 31, 24 - day(t), 0, 0); try_make_timestamp_ltz(2024, 1, 1, 0, 0, 0, zone)
    try_make_timestamp_ntz(2023, month(t) - 1, 30, 0, 0, 0); date_part(NULL, t); timediff(HOUR, t, TIMESTAMP '2025-01-01') AS hours; timestamp('epoch UTC')`,
  ],
  [
    "formats from a column",
    `VALUES ('%5d|%-6s|%.2f', -42, 'tea', 1.005D), ('%,d %.2s %e', 1234567, 'cake', 12345.678D), ('%05d %b %+08.1f%%', -7, NULL, 2.25D),
      ('%X %2$s %1$o', -1, 'a', 0D), ('%d %s %f', NULL, NULL, double('NaN')), (NULL, 1, 'a', 1D) AS t(f, n, s, x)`,
    "printf(f, n, s, x); hash(n * 1000000000000000000000.5); xxhash64(make_ym_interval(0, n), make_dt_interval(0, 0, n))",
  ],
  [
    "names of ordered aggregates, and lists of bytes",
    SPANS,
    `listagg(n, '-') WITHIN GROUP (ORDER BY n DESC); percentile_cont(0.5) WITHIN GROUP (ORDER BY n); percentile_disc(0.5) WITHIN GROUP (ORDER BY n DESC)
    mode() WITHIN GROUP (ORDER BY n); hex(listagg(binary(string(n)), X'FF') WITHIN GROUP (ORDER BY n)) AS bytes; current_user = user() AS same`,
  ],
  [
    "intervals from text",
    `VALUES ('1 year -2 days 25 hours 0.5 seconds'), ('interval 3 weeks'), ('-1-6'), ('2 03:04'), ('INTERVAL -\\'2 03:04\\' DAY TO MINUTE'), ('2 24:00'), ('12'), ('x'), (NULL) AS t(s)`,
    `string(CAST(s AS INTERVAL)) AS calendar; TRY_CAST(s AS INTERVAL YEAR TO MONTH); TRY_CAST(s AS INTERVAL DAY TO MINUTE); TRY_CAST(s AS INTERVAL HOUR)`,
  ],
  [
    "intervals as numbers",
    SPANS,
    `sign(m); signum(d); m div INTERVAL 1 YEAR; width_bucket(d, INTERVAL 0 HOUR, INTERVAL 2 HOUR, 4); CAST(n * 1.75 AS INTERVAL SECOND); CAST(n * 1.75 AS INTERVAL DAY)
    string(make_interval(n, 13, 1, -n, 25, 0, 1.5)) AS made; string(try_make_interval(n * 100000000)) AS tried; (d - NULL) IS NULL AS unknown
    DATE '2024-01-31' + make_interval(0, n) AS later; extract(MONTH FROM make_interval(0, n * 5)) AS months`,
  ],
  [
    "distributions",
    SPANS,
    `median(m); percentile(d, array(0.25, 1)); percentile_approx(m, 0.5); percentile_disc(0.5) WITHIN GROUP (ORDER BY d DESC) AS disc; percentile(n, 0.3, n)
    mode(n, true); mode(n); mode(n * 3000000000, false); mode(d div INTERVAL 1 MINUTE); mode() WITHIN GROUP (ORDER BY n DESC) AS last; histogram_numeric(n, 5); bitmap_count(bitmap_construct_agg(bitmap_bit_position(n)))
    hex(left(bitmap_or_agg(binary(string(n))), 2)) AS either; hex(left(bitmap_and_agg(binary(string(n))), 2)) AS both; min(bitmap_bucket_number(n * -20000))
    hex(count_min_sketch(n, 0.5D, 0.7D, 3)); hex(count_min_sketch(string(n), 0.9D, 0.8D, 3)) AS texts; avg(timestamp_seconds(n))`,
  ],
  [
    "KLL sketches of bigints",
    `(SELECT kll_merge_agg_bigint(s) AS s FROM (SELECT kll_sketch_agg_bigint(id * 7 % 101) AS s FROM range(100) GROUP BY id % 3))`,
    `kll_sketch_get_n_bigint(s) AS n; kll_sketch_get_quantile_bigint(s, array(0D, 0.07D, 0.5D, 1D)) AS cuts; kll_sketch_get_rank_bigint(s, 20L) AS rank
    kll_sketch_get_n_bigint(kll_sketch_merge_bigint(s, s)) AS twice; lower(kll_sketch_to_string_bigint(s)) LIKE '%kll%' AS named`,
  ],
  [
    "KLL sketches of floats",
    `(SELECT kll_merge_agg_float(s) AS s FROM (SELECT kll_sketch_agg_float(float(id / 4)) AS s FROM range(100) GROUP BY id % 3))`,
    `kll_sketch_get_n_float(s) AS n; kll_sketch_get_quantile_float(s, array(0D, 0.07D, 0.5D, 1D)) AS cuts; kll_sketch_get_rank_float(s, float(20)) AS rank
    kll_sketch_get_n_float(kll_sketch_merge_float(s, s)) AS twice; lower(kll_sketch_to_string_float(s)) LIKE '%kll%' AS named`,
  ],
  [
    "KLL sketches of doubles",
    `(SELECT kll_merge_agg_double(s) AS s FROM (SELECT kll_sketch_agg_double(id / -3D) AS s FROM range(100) GROUP BY id % 3))`,
    `kll_sketch_get_n_double(s) AS n; kll_sketch_get_quantile_double(s, array(0D, 0.07D, 0.5D, 1D)) AS cuts; kll_sketch_get_rank_double(s, -20D) AS rank
    kll_sketch_get_n_double(kll_sketch_merge_double(s, s)) AS twice; lower(kll_sketch_to_string_double(s)) LIKE '%kll%' AS named`,
  ],
  [
    "the bytes of sketches",
    SPANS,
    `hex(theta_sketch_agg(n)) AS whole; hex(theta_sketch_agg(repeat('é', n * 3))) AS texts; hex(theta_sketch_agg(n / 2D)) AS halves; hex(theta_sketch_agg(array(1, 2))) AS one
    hex(theta_sketch_agg(nullif(n, n))) AS none; hex(kll_sketch_agg_bigint(nullif(n, n))) AS empty; hex(kll_sketch_agg_bigint(if(n = 1, n, NULL), 8)) AS single`,
  ],
  [
    "theta sketches that estimate",
    "(SELECT theta_sketch_agg(id, 6) AS a, theta_sketch_agg(id + 400, 5) AS b FROM range(1000))",
    `hex(b); theta_sketch_estimate(a); theta_sketch_estimate(theta_union(a, b, 4)); theta_sketch_estimate(theta_intersection(a, b)); theta_sketch_estimate(theta_difference(a, b))
    theta_union(a, NULL) IS NULL AS unknown`,
  ],
  [
    "theta sketches of groups",
    "(SELECT theta_sketch_agg(id % 50) AS s FROM range(120) GROUP BY id < 40)",
    "theta_sketch_estimate(theta_union_agg(s)); theta_sketch_estimate(theta_intersection_agg(s))",
  ],
  [
    "seeded numbers and strings",
    "range(0, 8, 1, 2) WHERE id <> 2",
    `uniform(0, 100, 7); uniform(-1D, 1D, 7); uniform(0, 9.99, 42); randstr(6, 7); array_sort(shuffle(array(id, 9, NULL))) AS same`,
  ],
  [
    "sessions",
    `${CLICKS} GROUP BY who, session_window(t, '5 minutes') ORDER BY 1, 2`,
    "who; session_window.start; session_window.end; count(*)",
  ],
  [
    "sessions with a gap for each row",
    `(SELECT session_window AS w, count(*) AS n FROM ${CLICKS} GROUP BY session_window(t, if(who = 'b', '20 minutes', '1 minute'))) ORDER BY 1`,
    "w; n; window_time(w) AS last",
  ],
  [
    "who and what is running",
    "range(1)",
    "current_user() = user() AND user() = session_user() AS same; left(version(), 2) AS major; rank(id) OVER (ORDER BY id) AS place",
  ],
  [
    "constants for lambdas, null entries and signs",
    "VALUES (array(1, 2), -0.001D, 1), (NULL, double('NaN'), 2), (array(), double('-inf'), 5) AS t(a, x, n)",
    `transform(a, n) AS each; filter(a, n > 1) AS kept; map_from_entries(transform(a, i -> if(i > 1, NULL, struct(i, -i)))) AS entries; format_string('%.2f|%10.1e', x, x)
    format_number(x, 1); format_number(-n, '0.0;(0)'); sum(n) OVER (ORDER BY n RANGE BETWEEN 3 PRECEDING AND -1 FOLLOWING) AS before`,
  ],
  ["where tables are looked for", "range(1)", "current_catalog(); current_database(); current_schema()"],
];

export const REFUSED = [
  [
    "rarer calls",
    "VALUES ('é', 9223372036854775807L), ('e', -9223372036854775807L) AS t(s, n)",
    `encode(s, 'US-ASCII'); decode(unhex('D800'), 'UTF-16BE'); encode(s, 'EBCDIC'); validate_utf8(unhex('C3')); aes_encrypt(s, 'short'); aes_decrypt(s, ${KEY})
    aes_encrypt(s, ${KEY}, 'ECB', 'NONE'); try_sum(n + 5L); make_timestamp(2024, 1, 1, 0, 0, 0, s); next_day(current_date(), s); CAST(s AS INTERVAL DAY)
    make_interval(2147483647); regexp_replace(s, 'a', 'b', 0); randstr(-1, 0); percentile(n, 0.5, -1); to_date(s, s)`,
  ],
];
