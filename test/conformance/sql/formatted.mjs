// Functions that write and read values by a format, in the lists of expressions.mjs.
import { COLLECTIONS, GROUPS, NUMBERS, STRINGS, TIMES } from "./tables.mjs";

const AMOUNTS = `VALUES (454), (-454), (0), (0.5), (-0.05), (7.25), (-78.12), (12454.8), (-12454), (1234567), (1.234), (NULL) AS t(d)`;

const AMOUNT_TEXTS = `VALUES ('454'), ('054'), ('54'), (' 5 4 '), ('-454'), ('+454'), ('454-'), ('<454>'), ('4545'), ('12,454'), ('1,2454'), ('012,454'),
  (',454'), ('$78.12'), ('-$78.1'), ('78.123'), ('78.'), ('.5'), ('0.50'), ('78.12$'), ('12,454.8-'), (''), ('-'), ('x'), (NULL) AS t(s)`;

const CSV_TEXTS = String.raw`VALUES ('1,tea,2.5'), ('1,"a,b",3'), (' 1, x ,2 '), ('1,"say \\"hi\\"",'), (',,'), ('x,"",y'), ('1'), ('1,a,2,extra'),
  ('1;tea;NA'), ('1.5,a"b,1e2'), ('2,"open'), ('NA,NA,NaN'), (''), (NULL) AS t(s)`;

export const ANSWERED = [
  [
    "to_char of numbers",
    AMOUNTS,
    `to_char(d, '999'); to_char(d, '000'); to_char(d, '999.99'); to_char(d, '000D00'); to_char(d, '99,999.99'); to_char(d, '00G000.0')
    to_char(d, '$99.99'); to_char(d, 'S999.99'); to_char(d, '999.99S'); to_char(d, 'MI99,999.9'); to_char(d, '99,999.9MI')
    to_char(d, '99,999.99PR'); to_char(d, 'S$9,999,999.999'); to_char(d, '.99'); to_char(d, '999.'); to_char(d, '099,999'); to_char(d, '990.00')
    to_char(d, 's000'); to_varchar(d, '9,990.9'); to_char(d, '$999.99PR'); to_char(d, 'MI$999.99')`,
  ],
  [
    "to_char of other types",
    NUMBERS,
    "to_char(i, 'S999'); to_char(l, '9999999999999999'); to_char(x, '9999999.999'); to_char(f % 100, '99.999'); to_char('12.5', '99.9'); to_char(i, NULL)",
  ],
  [
    "to_char of times and bytes",
    TIMES,
    `to_char(d, 'yyyy/MM/dd'); to_char(t, 'd MMM yy HH:mm'); to_varchar(t, 'y'); to_char(binary(string(d)), 'hex')
    to_char(binary(string(d)), 'base64'); to_char(binary(string(d)), 'utf-8')`,
  ],
  [
    "to_number",
    AMOUNT_TEXTS,
    `try_to_number(s, '999'); try_to_number(s, '000'); try_to_number(s, 'S999'); try_to_number(s, '999MI'); try_to_number(s, 'MI999')
    try_to_number(s, '999PR'); try_to_number(s, '99,999'); try_to_number(s, '000,000'); try_to_number(s, '$99.99'); try_to_number(s, 'S$99.99')
    try_to_number(s, '99.99'); try_to_number(s, '99.00'); try_to_number('.5', '.99'); try_to_number(s, '99D99'); try_to_number(s, '99G999.9S')
    to_number('$1,234.5', '$9,999.99'); to_number(NULL, '9')`,
  ],
  [
    "from_csv",
    CSV_TEXTS,
    `from_csv(s, 'a INT, b STRING, c DOUBLE'); from_csv(s, 'a STRING, b STRING').b; from_csv(s, 'a STRING').a IS NULL
    from_csv(s, 'a BIGINT, b STRING, c STRING', map('sep', '\\u003b', 'nullValue', 'NA'))
    from_csv(s, 'a INT, b STRING, c DECIMAL(5, 2)', map('ignoreLeadingWhiteSpace', 'true', 'ignoreTrailingWhiteSpace', 'true'))
    from_csv('2024-02-29,2024-02-29 10:20:30,TRUE,yes', 'd DATE, t TIMESTAMP, b BOOLEAN, c BOOLEAN')
    from_csv('29/02/2024|1.3.2024 10:20', 'd DATE, t TIMESTAMP', map('delimiter', '|', 'dateFormat', 'dd/MM/yyyy', 'timestampFormat', 'd.M.yyyy HH:mm'))`,
  ],
  ["to_csv of strings", STRINGS, "to_csv(struct(s, p, n)); to_csv(struct(s, n), map('sep', '|', 'nullValue', 'NA'))"],
  ["to_csv of numbers", NUMBERS, "to_csv(struct(i, l, x, d, f, i > 0))"],
  [
    "to_csv of times",
    TIMES,
    "to_csv(struct(d, t)); to_csv(struct(d, t), map('dateFormat', 'd/M/y', 'timestampFormat', 'HH:mm'))",
  ],
  [
    "masks, bytes and places in text",
    STRINGS,
    `mask(s); mask(concat(s, 'Az9'), 'Q', 'q', 'd', '*'); mask(concat(s, 'Az9'), NULL, NULL); regexp_instr(s, 'o'); regexp_instr(s, '[a-c]+,')
    regexp_instr(s, '(?<=l)l'); regexp_instr(s, 'é'); try_url_decode(s); hex(to_binary(s, 'utf-8')); to_binary(hex(s)); to_binary(base64(s), 'base64')
    hex(try_to_binary(s)); hex(try_to_binary(s, 'HEX')); hex(try_to_binary(s, 'base64'))`,
  ],
  ["single bits", NUMBERS, "bit_get(i, 0); getbit(l, 63); bit_get(b, 7); bit_get(l, j * j % 64)"],
  [
    "timestamps with and without a zone",
    TIMES,
    `make_timestamp_ntz(2024, 2, 29, 1, 2, 3.5); make_timestamp_ltz(2024, 2, 29, 1, 2, 3.5); to_timestamp_ltz(string(t))
    to_timestamp_ltz(string(d), 'yyyy-MM-dd'); typeof(localtimestamp())`,
  ],
  [
    "maps side by side",
    COLLECTIONS,
    "map_zip_with(m, map('b', 10, 'c', 20), (k, x, y) -> coalesce(x, 0) + coalesce(y, 0)) AS sums; map_zip_with(m, m, (k, x, y) -> concat(k, x)) AS texts",
  ],
  [
    "the sums of a regression",
    `${GROUPS} GROUP BY g ORDER BY g`,
    "regr_avgx(x, i); regr_avgy(x, i); regr_sxx(x, i); regr_syy(x, i); regr_sxy(x, i); regr_r2(x, i); regr_r2(i, x)",
  ],
];

export const REFUSED = [
  [
    "formats",
    STRINGS,
    `to_char(1, '9x'); to_char(1, ''); to_char(1, 'S9S'); to_char(1, '9.9.9'); to_char(1, ',9'); to_char(1, '9,,9'); to_char(1, 'PR9'); to_char(1, '9.9,9'); to_char(1, '$'); to_char(1, '9$')
    to_char(1, p); to_char(binary(s), 'rot13'); to_number(s, '999'); from_csv(s, p); from_csv(s, 'a ARRAY<INT>'); to_csv(s); to_binary(s); to_binary(s, 'x')
    from_csv(s, 'a INT', map('mode', 'FAILFAST')); mask(s, 'ab'); bit_get(1, 32); bit_get(1, -1)`,
  ],
];
