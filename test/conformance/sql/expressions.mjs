// Lists of [title, what follows FROM, expressions]. Expressions are parted by semicolons and line ends.
import {
  COLLECTIONS,
  DATE_TEXTS,
  GROUPS,
  JSON_TEXTS,
  NUMBERS,
  NUMERALS,
  SPECIAL_DOUBLES,
  STRINGS,
  TIMES,
} from "./tables.mjs";

const BY_GROUP = `${GROUPS} GROUP BY g ORDER BY g`;
const ONE_ROW = "VALUES (1) AS t(one)";

/** Each gives Spark's column name, type and values. */
export const ANSWERED = [
  [
    "arithmetic",
    NUMBERS,
    `
    i + j; i - l; i * x; i / j; i % j; i div j; -i; +i; ~i; i & j; i | j; i ^ j; b + 0Y; f * 2; f + f; f / 2; x % y; l / 2; l + 0.5; i << 2; i >> 1; i >>> 1
    i + '1'; x + '1.5'; i + NULL; i = x; i <=> j; i < d; i <> j; i != j; f = 1.5; l > '4'; i BETWEEN 0 AND j; i NOT BETWEEN 1 AND 7
    i IN (7, 0); i NOT IN (7, NULL); x IN (2.5, 0); i IS NULL; i IS NOT NULL; i IS DISTINCT FROM j; (i > 0) IS TRUE; (i > 0) IS NOT FALSE
    i > 0 AND j > 2; i > 0 OR j > 2; NOT i > 0; CASE WHEN i > 0 THEN x WHEN i < 0 THEN d END; CASE j WHEN 2 THEN 'two' ELSE 'other' END`,
  ],
  [
    "decimals",
    NUMBERS,
    `
    d + d; d - i; d * d; d * l; d / 3; d / j; i / 3.0; d % 2; d % 0.7; d div 2; d + 1; 1 - d; d * 100; d + x; d * 1.5 * 2.25; -d; d / 0.007 / 7
    cast(d AS decimal(38, 18)) * cast(j AS decimal(38, 18)); cast(d AS decimal(38, 18)) / cast(j AS decimal(38, 18)); cast(l AS decimal(38, 10)) + d
    cast(l AS decimal(38, 2)) / 7; cast(l AS decimal(38, 18)) / cast(3000000007 AS decimal(38, 18)); d = 12.345; d > 12.3449999999; coalesce(d, i); coalesce(d, x)
    round(d); round(d, 2); round(d, -1); round(d, 5); bround(d); bround(d, 2); ceil(d); floor(d); ceil(d, 1); floor(d, -1); abs(d); sign(d); pmod(d, 2); greatest(d, i)`,
  ],
  [
    "rounding",
    NUMBERS,
    `
    round(x); round(x, 2); round(x, -2); round(i, -1); round(l, -1); round(f, 2); round(i, 1); bround(x); bround(x, 2); bround(i, -1); rint(x)
    ceil(x); ceiling(x); floor(x); floor(i); ceil(f); floor(x, 1); round(x, NULL); round('2.5'); format_number(x, 2); format_number(i, 1); format_number(d, 2); format_number(l, 0)`,
  ],
  [
    "mathematics",
    NUMBERS,
    `
    abs(i); abs(x); acos(y); asin(y); atan(x); atan2(x, y); cbrt(x); cos(x); cosh(y); cot(y); csc(y); sec(y); degrees(x); e(); exp(y); expm1(y); factorial(i); hypot(x, y)
    acosh(y); asinh(x); atanh(y); ln(x); log(x); log(2, x); log(y, 8); log10(x); log1p(y); log2(x); mod(i, j); negative(i); positive(i); pi(); pmod(i, j); pmod(x, y)
    pow(x, y); power(i, j); radians(x); sign(x); signum(i); sin(x); sinh(y); sqrt(x); tan(x); tanh(x); width_bucket(x, -2.5, 2.5, 5); width_bucket(i, 20, 0, 4)`,
  ],
  [
    "bits and bases",
    NUMBERS,
    `
    bin(i); bin(l); bit_count(i); bit_count(l); hex(i); hex(l); conv(i, 10, 2); conv(l, 10, -16); conv('ff', 16, 10); conv('z!', 36, 10); conv(i, 1, 2)
    shiftleft(i, j); shiftleft(l, 33); shiftright(i, j); shiftright(l, 1); shiftrightunsigned(i, 1); shiftrightunsigned(l, 60); chr(i + 64); char(j + 320)`,
  ],
  [
    "attempts",
    NUMBERS,
    `
    try_add(i, 2147483647); try_add(l, d); try_subtract(-2147483647, i); try_multiply(l, l); try_divide(j, i); try_divide(j, d); try_divide(y, x); try_mod(j, i)
    try_cast(l AS int); try_cast(x AS tinyint); try_cast(d AS decimal(3, 2)); try_cast(f AS int); CASE WHEN i <> 0 THEN j / i END; if(i = 0, NULL, 10 % i)`,
  ],
  [
    "conditions",
    NUMBERS,
    `
    coalesce(i, j); coalesce(NULL, x, 0); coalesce(j, 1, 1 / (i - i)); ifnull(i, -1); nvl(x, i); nvl2(i, 'some', 'none'); nullif(i, 7); nullifzero(i); zeroifnull(i); if(i > 1, l, d)
    greatest(i, j, 3); least(x, y); least(i, NULL); isnull(i); isnotnull(x); equal_null(i, NULL); typeof(i * d); assert_true(i IS NULL OR i < 1000); if(i > 1000, raise_error('no'), i) AS safe`,
  ],
  [
    "casts of numbers",
    NUMBERS,
    `
    cast(x AS int); cast(d AS int); cast(x AS string); cast(y AS string); cast(f AS string); cast(d AS string); cast(l AS double); cast(f AS double); cast(x AS float); cast(i AS boolean)
    cast(x AS decimal(12, 2)); cast(f AS decimal(20, 9)); cast(f AS decimal(14, 2)); cast(x AS decimal(38, 20)); try_cast(x AS decimal(6, 6)); cast(x / 3 AS decimal(16, 7)); cast(d AS decimal(5, 2)); cast(d AS double); cast(i > 0 AS int); cast(i AS timestamp); cast(x AS timestamp); cast(y / 1000 AS decimal(20, 18)); i::string
    bigint(x); boolean(i); decimal(x); double(d); float(i); int(x); smallint(i); string(x); tinyint(j); timestamp(i); hex(binary(string(i)))`,
  ],
  [
    "NaN and infinities",
    SPECIAL_DOUBLES,
    `
    isnan(x); nanvl(x, 1); x = x; x > 1e308; x = 0; x + 1; x * 0; x * 10; x / 2; x % 2; -x; cast(x AS string); try_cast(x AS int); try_cast(x AS float); try_cast(x AS decimal(10, 2))
    abs(x); round(x); round(x, 2); bround(x, 1); rint(x); ceil(x); floor(x); sqrt(x); ln(x); exp(x); sign(x); sin(x); cos(x); tan(x); acos(x); pow(x, 2); pow(x, 0.5); hypot(x, 1); log1p(x); cbrt(x)
    greatest(x, 0); least(x, 0); to_json(array(x)); hash(x)`,
  ],
  [
    "literals",
    ONE_ROW,
    String.raw`
    1; -1; 2147483648; 9223372036854775808; 1.50; .5; 1e3; 1.5e-7; 10L; 1S; 1Y; 1.5F; 1.5D; 1.5BD; 'a\'b'; "a\tb"; 'a' 'b'; r'\d'; '\u00e9'; hex(X'1F'); true; NULL; NULL + NULL
    DATE '2024-02-29'; TIMESTAMP '2024-02-29 10:00:00'; TIMESTAMP_NTZ '2024-02-29 10:00:00.5'; INTERVAL 3 DAYS; INTERVAL '1-6' YEAR TO MONTH; INTERVAL 90 MINUTES; INTERVAL -1.5 SECONDS
    INTERVAL '1 02:03:04' DAY TO SECOND; INTERVAL 1 DAY 2 HOURS; INTERVAL 2 WEEKS; 1 + 2 * 3 - 4; 'a' || 1 || 'b'; (1, 'a'); array(); map(); current_timezone()`,
  ],
  [
    "text as numbers",
    NUMERALS,
    "try_cast(s AS int); try_cast(s AS bigint); try_cast(s AS double); try_cast(s AS float); try_cast(s AS decimal(6, 1)); try_cast(s AS boolean)",
  ],
  [
    "text as times",
    DATE_TEXTS,
    `
    try_cast(s AS date); try_cast(s AS timestamp); try_cast(s AS timestamp_ntz); try_to_timestamp(s); try_to_date(s); try_to_timestamp(s, 'yyyy/MM/dd'); try_to_date(s, 'dd-MM-yyyy')
    try_to_timestamp(s, 'yyyyMMdd'); try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ssXXX'); try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss.SSSSSS")`,
  ],
  [
    "lengths and case",
    STRINGS,
    `
    length(s); len(s); char_length(s); character_length(s); octet_length(s); bit_length(s); length(n); ascii(s); ascii(p); upper(s); ucase(s); lower(s); lcase(s); initcap(s); reverse(s); soundex(s)
    lower('İ ΟΔΟΣ'); s < p; s = 'HELLO WORLD'`,
  ],
  [
    "cutting strings",
    STRINGS,
    `
    substring(s, n); substring(s, n, 3); substr(s, 0, 2); substr(s, -2, 1); substring(s, 2, n); substring(s FROM 2 FOR 3); left(s, n); right(s, n); trim(s); ltrim(s); rtrim(s); btrim(s); btrim(s, 'ahd')
    trim(BOTH 'a ' FROM s); trim(LEADING p FROM s); trim(TRAILING 'a' FROM s); substring_index(s, p, n); substring_index(s, ',', -2); split_part(s, ',', 2); split_part(s, p, -1); split_part(s, ' ', 5)`,
  ],
  [
    "building strings",
    STRINGS,
    `
    concat(s, p); concat(s, n); concat(); s || p; concat_ws('-', s, p, n); concat_ws(p, 'a', 'b'); concat_ws('+', array(s, p), 'z'); lpad(s, n, '*'); lpad(s, 12, p); rpad(s, 12, 'xy'); lpad(n, 4, '0'); rpad(s, 5)
    repeat(p, n); space(n); replace(s, p, '_'); replace(s, 'l'); translate(s, 'lo火', '01'); overlay(s PLACING '__' FROM 2); overlay(s, 'X', 3, 0); elt(1 + abs(n) % 2, s, p)
    format_string('%s=%d', s, n); format_string('%5s|%-5s|%05d|%x', n, 'a', n, n); printf('%.2f %e %b %%', n / 8D, n / 8D, s); format_string('%,d', n * 100000)`,
  ],
  [
    "searching strings",
    STRINGS,
    String.raw`
    instr(s, p); locate(p, s); locate(p, s, n); position(p IN s); position(p, s, 2); contains(s, p); startswith(s, p); endswith(s, p); find_in_set('b', s); find_in_set(p, s); levenshtein(s, p); levenshtein(s, 'Strasse é')
    s LIKE 'h%'; s LIKE '%\%'; s LIKE '_a_'; s NOT LIKE '%o%'; s ILIKE '%PAD%'; s LIKE '%!_%' ESCAPE '!'; like(s, concat('%', p, '%')); ilike(s, 'A%'); s LIKE ANY ('h%', 'a%') AS either; s LIKE 'one%three'`,
  ],
  [
    "encodings and hashes",
    STRINGS,
    `
    base64(s); base64(repeat(s, 9)); string(unbase64(base64(s))); hex(s); hex(unhex(hex(s))); hex(unhex(p)); decode(encode(s, 'UTF-8'), 'UTF-8'); url_encode(s); url_decode(url_encode(s))
    md5(s); sha(s); sha1(s); sha2(s, 256); sha2(s, 512); sha2(s, 0); crc32(s); hash(s); hash(s, n); hash(bigint(n), n / 3, n > 0); hash(array(n, 1), struct(p)); hash(1.25, DATE '2024-01-01'); xxhash64(s); xxhash64(repeat(s, 5), n, bigint(n), n / 3)`,
  ],
  [
    "regular expressions",
    STRINGS,
    String.raw`
    s RLIKE '^[a-h]'; s REGEXP '\\d+%$'; rlike(s, p); regexp(s, '(?i)PAD'); regexp_like(s, '\\bme\\b'); s RLIKE '(a)\\1'; s RLIKE 'two.three'; regexp_count(s, '[aeiou]'); regexp_count('abc', 'x*')
    regexp_extract(s, '(\\w+) (\\w+)', 2); regexp_extract(s, '(l+)|(a+)'); regexp_extract(s, '\\p{L}+', 0); regexp_extract(s, '(?<=,)(\\w)'); regexp_extract_all(s, '(\\w)\\w*'); regexp_extract_all(s, '[a-c]', 0); regexp_substr(s, 'l+')
    regexp_replace(s, '\\s+', '_'); regexp_replace(s, '(\\w)(\\w)', '$2$1'); regexp_replace(s, 'o', '\\$'); regexp_replace('abc', '', '-'); regexp_replace('hello', 'l*', '-'); regexp_replace(s, 'a(?!a)', '[$0]'); regexp_replace(s, '^.|.$', ''); regexp_replace(s, '\\p{Punct}', p)
    split(s, ','); split(s, '\\s+'); split(s, ''); split(s, '[,.]', 2); split('hello', 'l*'); split(s, '(?=[A-Z])'); split(s, p); split(s, '\\.'); split(s, '.'); split('a|b', '|'); str_to_map('a:1,b,c:3:4'); str_to_map(s, '&', ' ')`,
  ],
  [
    "URLs",
    "VALUES ('https://me:pw@a.b:81/c/d?x=1&yx=2&y=#top'), ('http://a.b'), ('/only/path?y=3'), ('http://[::1]/?'), (NULL) AS t(u)",
    `
    parse_url(u, 'PROTOCOL'); parse_url(u, 'AUTHORITY'); parse_url(u, 'USERINFO'); parse_url(u, 'HOST'); parse_url(u, 'PATH'); parse_url(u, 'FILE'); parse_url(u, 'QUERY'); parse_url(u, 'QUERY', 'y'); parse_url(u, 'REF')`,
  ],
  [
    "parts of dates",
    TIMES,
    `
    year(d); quarter(d); month(d); day(d); dayofmonth(t); dayofweek(d); weekday(d); dayofyear(d); weekofyear(d); hour(t); minute(t); second(t); hour(d); year('2024-05-06'); dayname(d); monthname(d); last_day(d); next_day(d, 'Mon')
    extract(YEAR FROM d); extract(SECOND FROM t); extract(DOW FROM d); extract(WEEK FROM d); extract(YEAROFWEEK FROM d); date_part('hour', t); datepart('doy', t); extract(DAY FROM t - u); extract(HOUR FROM t - u)
    trunc(d, 'year'); trunc(d, 'MM'); trunc(d, 'week'); trunc(d, 'quarter'); trunc(d, 'day'); date_trunc('hour', t); date_trunc('DAY', t); date_trunc('week', t); date_trunc('millisecond', t); date_trunc('month', d); date_trunc('what', t)`,
  ],
  [
    "arithmetic of dates",
    TIMES,
    `
    date_add(d, n); dateadd(d, 1); date_sub(d, n); add_months(d, n); datediff(e, d); date_diff(t, u); months_between(d, e); months_between(t, u); months_between(t, u, false); d + n; d - 1; d - e; t - u; t - d
    d + INTERVAL 1 MONTH; d - INTERVAL 1 YEAR; d + INTERVAL 2 DAYS; d + INTERVAL 5 HOURS; t + INTERVAL 1 MONTH; t - INTERVAL 90 MINUTES; t + n * INTERVAL 1 DAY; (t - u) / 2; cast(t - u AS long); cast(d - e AS int); t - u > INTERVAL 1 DAY
    timestampadd(HOUR, n, t); timestampadd(MONTH, n, t); timestampdiff(DAY, u, t); timestampdiff(MONTH, u, t); timestampdiff(SECOND, u, t); d < t; d = '2024-01-31'; t > '2024-01-01'; d BETWEEN '2021-01-01' AND '2024-02-01'; greatest(d, e); coalesce(d, t)
    make_date(2024, 2, abs(n) + 1); make_timestamp(2024, 2, 3, 4, abs(n), 6.5); make_dt_interval(n, 2, 3, 4.5); make_ym_interval(1, n); sequence(DATE '2024-01-31', DATE '2024-04-30', INTERVAL 1 MONTH); sequence(d, d + 2)`,
  ],
  [
    "converting dates",
    TIMES,
    `
    cast(t AS date); cast(d AS timestamp); cast(t AS long); cast(t AS double); cast(t AS timestamp_ntz); date(t); to_date(t); to_date('2024-02-03'); to_date('03 Feb 24', 'dd MMM yy'); to_timestamp(d); to_timestamp('2/3/2024 1:05 PM', 'M/d/yyyy h:mm a'); to_timestamp_ntz('2024-02-03 04:05:06')
    unix_timestamp(t); unix_timestamp(d); unix_timestamp('2024-02-03 04:05:06'); to_unix_timestamp('2024-02', 'yyyy-MM'); from_unixtime(n * 100000); from_unixtime(n, 'HH:mm:ss'); unix_date(d); unix_seconds(t); unix_millis(t); unix_micros(t); date_from_unix_date(n)
    timestamp_seconds(n); timestamp_seconds(n / 8); timestamp_millis(n); timestamp_micros(n); from_utc_timestamp(t, 'America/Los_Angeles'); from_utc_timestamp(t, '+05:30'); to_utc_timestamp(t, 'Asia/Tokyo'); from_utc_timestamp(t, 'PST'); convert_timezone('Asia/Tokyo', 'Europe/Lisbon', cast(t AS timestamp_ntz))
    date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS'); date_format(t, 'yy M d H m s'); date_format(d, 'EEEE, MMMM d'); date_format(t, "E MMM h:mm a 'o''clock' %"); date_format(t, 'D DDD Q QQQ k K'); date_format(t, 'XXX Z x')
    current_date() = curdate(); current_date = to_date(now()); current_timestamp() > t`,
  ],
  [
    "arrays",
    COLLECTIONS,
    `
    size(a); cardinality(m); array_size(a); array(n, 1.5); b[0]; get(a, n); element_at(b, -1); try_element_at(a, n); array_contains(a, 2); array_contains(a, n); array_position(a, 1); array_max(a); array_min(w); arrays_overlap(a, b)
    array_distinct(a); array_union(a, b); array_intersect(a, b); array_except(a, b); array_remove(a, n); array_compact(a); array_append(a, n); array_prepend(a, n); array_repeat(n, 2); array_repeat('x', n); concat(a, b); flatten(array(a, b)); reverse(a)
    sort_array(a); sort_array(w, false); array_sort(a) AS sorted; slice(a, n, 2); slice(a, -9, 2); array_join(w, '-'); array_join(w, '-', '?'); arrays_zip(a, w); sequence(1, n); sequence(0, 9, 4); a = b; array(nvl(n, 0), 2) < array(1, 6); cast(a AS array<string>); array_insert(a, 2, n); array_insert(a, -1, 0); array_insert(b, 5, 0)`,
  ],
  [
    "maps and structs",
    COLLECTIONS,
    `
    m['a']; m.b; element_at(m, 'z'); try_element_at(m, 'a'); map_keys(m); map_values(m); map_entries(m); map_contains_key(m, 'a'); map('k', n); map_concat(m, map('n', n)); map_from_arrays(array(1, 2), array(n, 0)); map_from_entries(array((1, n)))
    s.x; s['y']; struct(n, s.y, 1); named_struct('p', a, 'q', s); array(s, s).x; s = named_struct('x', 1, 'y', 'p'); s IS NULL; cast(s AS struct<p: string, q: string>); cast(m AS map<string, string>); to_json(s); to_json(m); to_json(struct(a, w, s))
    to_json(struct(1.50 AS d, DATE '2024-01-02' AS day, TIMESTAMP '2024-01-02 03:04:05' AS t, 1e10 AS x, X'01' AS b))`,
  ],
  [
    "lambdas",
    COLLECTIONS,
    `
    transform(a, x -> x + n); transform(a, (x, i) -> x * i); filter(a, x -> x > 1); filter(w, (x, i) -> i > 0); exists(a, x -> x > 2); forall(a, x -> x > 1); aggregate(a, 0, (t, x) -> t + x); reduce(b, 1, (t, x) -> t * x, t -> t / 2)
    aggregate(w, '', (t, x) -> concat_ws('.', t, x)); zip_with(a, b, (x, y) -> x + y); array_sort(array_compact(a), (x, y) -> y - x); transform(a, x -> filter(b, y -> y < x))
    transform_keys(m, (k, v) -> upper(k)); transform_values(m, (k, v) -> v + n); map_filter(m, (k, v) -> v > 1)`,
  ],
  [
    "JSON",
    JSON_TEXTS,
    `
    get_json_object(j, '$.a'); get_json_object(j, '$.b'); get_json_object(j, '$.b.c[1]'); get_json_object(j, '$.b.c[*]'); get_json_object(j, '$.s'); get_json_object(j, "$['k.k']"); get_json_object(j, '$[2].a'); get_json_object(j, '$'); get_json_object(j, 'a')
    from_json(j, 'a int'); from_json('{"a": 1}', 'array<struct<a: int>>'); from_json(j, 'a bigint, s string'); from_json(j, 'struct<b: struct<c: array<string>>>'); from_json(j, 'map<string, string>') AS entries; from_json(j, 'a double').a; json_array_length(j); json_object_keys(j)`,
  ],
  [
    "aggregates",
    BY_GROUP,
    `
    count(*); count(1); count(i); count(DISTINCT i); count(DISTINCT i, s); count_if(ok); approx_count_distinct(s); sum(i); sum(x); sum(d); sum(DISTINCT i); try_sum(i); avg(i); avg(d); mean(x); try_avg(i); min(s); max(d); max(ok); max(struct(i, s))
    min_by(id, x); max_by(s, x); any(ok); some(ok); bool_or(ok); every(ok); bool_and(ok); bit_and(i); bit_or(i); bit_xor(i); sum(i) FILTER (WHERE ok); count(*) FILTER (WHERE i > 5); sum(i) / count(*); sum(i * 2) + 1; sum(string(i))
    sort_array(collect_list(i)); sort_array(collect_set(s)); sort_array(array_agg(x)); first(g); last(g); any_value(g); first_value(g, true); last_value(g) IGNORE NULLS AS known`,
  ],
  ["lists as text", BY_GROUP, "listagg(s, ',') WITHIN GROUP (ORDER BY s) AS listed; string_agg(g)"],
  [
    "statistics",
    BY_GROUP,
    `
    stddev(i); std(x); stddev_samp(x); stddev_pop(i); variance(i); var_samp(d); var_pop(x); skewness(i); kurtosis(i); skewness(x); kurtosis(x); covar_pop(i, x); covar_samp(i, x); corr(id, x); median(i); median(d); mode(i)
    percentile(i, 0.3); percentile(x, array(0, 0.5, 1)); percentile_approx(i, 0.5); approx_percentile(x, array(0.25, 0.75), 100); percentile_approx(d, 0.9)
    percentile_cont(0.25) WITHIN GROUP (ORDER BY i) AS smooth; percentile_disc(0.25) WITHIN GROUP (ORDER BY i DESC) AS stepped; regr_slope(x, id); regr_intercept(x, id); regr_count(x, id)`,
  ],
  [
    "aggregates of no rows",
    `${GROUPS} WHERE id < 0`,
    "count(*); count(DISTINCT s); count_if(ok); sum(i); avg(d); max(s); collect_list(i); first(i); stddev(x); median(i); bool_and(ok)",
  ],
  [
    "grouping sets",
    `${GROUPS} GROUP BY CUBE (g, ok) ORDER BY grouping_id(), min(id)`,
    "g; ok; grouping(g); grouping_id(); grouping_id(g, ok); sum(i); count(ok); upper(g)",
  ],
  [
    "windows",
    `${GROUPS} WINDOW w AS (PARTITION BY g ORDER BY id), v AS (ORDER BY i) ORDER BY id`,
    `
    row_number() OVER w; rank() OVER v; dense_rank() OVER v; percent_rank() OVER v; cume_dist() OVER v; ntile(3) OVER w; lag(i) OVER w; lead(s, 2, '-') OVER w; lag(x, -1) OVER w; lag(x) IGNORE NULLS OVER w AS before; nth_value(s, 2) OVER w
    first(x) OVER w; last(x, true) OVER w; last_value(s) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING); sum(i) OVER v; count(*) OVER (); avg(d) OVER w; collect_list(s) OVER w; stddev(i) OVER w
    sum(i) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING); max(id) OVER (ORDER BY i DESC RANGE BETWEEN 3 PRECEDING AND CURRENT ROW); min(i) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING); i / sum(i) OVER (PARTITION BY g)
    count(*) OVER (ORDER BY DATE '2024-01-01' + id RANGE BETWEEN INTERVAL 2 DAYS PRECEDING AND CURRENT ROW) AS recent; size(collect_set(s) OVER (PARTITION BY g)) AS kinds`,
  ],
  [
    "chance",
    NUMBERS,
    "rand(1) BETWEEN 0 AND 1 AS unit; random(1) < 1; abs(randn(1)) < 10 AS normal; length(uuid()) AS long; spark_partition_id() >= 0 AS placed; monotonically_increasing_id() >= 0 AS counted",
  ],
];

/** Spark refuses each, when it reads it or when it runs it. */
export const REFUSED = [
  [
    "numbers",
    NUMBERS,
    `
    j / i; j % i; j div i; y / x; j / d; pmod(j, i); i + 2147483647; l * l; -b; abs(b); cast(l AS int); cast(f AS int); cast(d AS decimal(3, 2)); round(b, -1); x div 2; x & 1; i + true; i AND true; i = true
    sum(9223372036854775807L); cast(l AS decimal(38, 0)) * 1e30BD; abs(); abs(1, 2); sqrt(array(1)); round(x, j); assert_true(i > 0); raise_error('no'); cast(double('NaN') AS int); if(i, 1, 2); coalesce(i, array(1))`,
  ],
  [
    "strings",
    STRINGS,
    "cast(s AS int); cast(s AS date); cast(s AS boolean); s + 1; s = 1; split_part(s, ',', 0); s RLIKE '('; regexp_extract(s, 'a', 1); upper(array(s)); url_decode(s); elt(3, s, p)",
  ],
  [
    "dates",
    TIMES,
    "make_date(2023, 2, 29); to_date('31/02/2024', 'dd/MM/yyyy'); to_timestamp('soon'); date_format(t, 'YYYY'); next_day(d, 'x'); d + e; d * 2; cast(d AS int); from_utc_timestamp(t, 'Nowhere/Land'); year(n); date_add(d, 1.5)",
  ],
  [
    "collections",
    COLLECTIONS,
    "a[9]; a[-1]; element_at(a, 0); element_at(a, 9); slice(a, 0, 1); map(n, 1); map(1, 1, 1, 2); map_concat(m, m); m = m; s.z; size(n); sequence(1, 5, -1); array(1, array(1)); array_contains(a, 'x'); explode(n); size(explode(a))",
  ],
  [
    "aggregates",
    BY_GROUP,
    "i; sum(sum(i)); sum(ok); rank(); rank() OVER (); grouping(g); percentile(i, 2); upper(g) OVER ()",
  ],
];
