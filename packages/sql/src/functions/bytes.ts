// Bytes: as digits, as text in a character set, and encrypted.
import { BINARY, BOOLEAN, fail, STRING } from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast, unify } from "../values/casts.ts";
import { compare } from "../values/operators.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { anyNullable, bound, raise, raiseAs, text, typed, unlessNull, type Value, when } from "../values/value.ts";
import { type Definition, dynamic, NULLABLE, scalar, scripted } from "./definition.ts";
import { fitArguments } from "./parameters.ts";

function fromBase64(str: Value): Sql {
  const digits = sql`regexp_replace(${str}, '[^A-Za-z0-9+/]', '', 'g')`;
  return sql`from_base64(${digits} || repeat('=', (4 - length(${digits}) % 4) % 4))`;
}

const fromHex = (str: Value): Sql => when(sql`regexp_full_match(${str}, '[0-9a-fA-F]*')`, sql`unhex(${str})`);

const BASE64 = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?";

const toBinary = (orNull: boolean): Definition =>
  dynamic("str string, format? text", (str, given = text("hex")) => {
    if (!orNull && typeof given.constant === "string" && !/^(hex|base64|utf-?8)$/i.test(given.constant))
      fail(`Bytes are read as hex, base64 or utf-8, not as '${given.constant}'.`);
    const isBase64 = sql`regexp_full_match(regexp_replace(${str}, '\\s', '', 'g'), '${BASE64}') AND NOT regexp_matches(${str}, '=\\s')`;
    const bytes = sql`CASE replace(lower(${given}), 'utf-8', 'utf8') WHEN 'hex' THEN ${fromHex(str)}
      WHEN 'base64' THEN ${when(isBase64, fromBase64(str))} WHEN 'utf8' THEN ${cast(str, BINARY)} END`;
    const refusal = raiseAs("CONVERSION_INVALID_INPUT")`'${str}' is not ${given}. try_to_binary gives null.`;
    return typed(orNull ? bytes : unlessNull([str, given], sql`coalesce(${bytes}, ${refusal})`), BINARY);
  });

const isUtf8 = ({ constant }: Value): boolean => /^utf-?8$/i.test(String(constant));

/** The result that follows the first case which equals the value. An odd one at the end is for when none does. */
function firstCase(value: Value, cases: Value[]): Value {
  const isResult = (_: Value, index: number): boolean => index % 2 === 1 || index === cases.length - 1;
  const results = unify(cases.filter(isResult), "results of decode");
  const branches = results.map((result, i) =>
    2 * i + 1 < cases.length ? sql`WHEN ${compare("<=>", value, cases[2 * i])} THEN ${result}` : sql`ELSE ${result}`,
  );
  return typed(sql`CASE ${listed(branches, " ")} END`, results[0].type, cases.length % 2 === 0 || anyNullable(results));
}

function decode(value: Value, ...others: Value[]): Value {
  if (others.length > 1) return firstCase(value, others);
  const [bytes, charset] = fitArguments("decode", "bytes binary, charset text", [value, ...others]);
  return isUtf8(charset)
    ? typed(sql`decode(${bytes})`, STRING, bytes.nullable)
    : builtin("decodeText", [bytes, charset], STRING);
}

/** Null unless the bytes are UTF-8. */
const validText = (bytes: Value): Sql => bound([bytes], each => sql`TRY(decode(${each}))`);

const AES = "input binary, key binary, mode string = 'GCM', padding string = 'DEFAULT'";
const decrypting = (orNull: boolean): Definition =>
  dynamic(`${AES}, aad binary = ''`, (...args) => builtin("decrypt", args, BINARY, orNull));

export const BYTES = {
  aes_decrypt: decrypting(false),
  aes_encrypt: scripted(`${AES}, iv binary = '', aad binary = ''`, BINARY, "encrypt"),
  base64: scalar(
    "bytes binary",
    STRING,
    bytes => sql`rtrim(regexp_replace(to_base64(${bytes}), '.{76}', '\\0\r\n', 'g'), '\r\n')`,
  ),
  decode: dynamic("value any, ...charsetOrCases value", decode, { lazy: true }),
  encode: dynamic("str any, charset text", (str, charset) => {
    if (str.type.kind === "binary" && isUtf8(charset)) return str;
    return isUtf8(charset)
      ? cast(cast(str, STRING), BINARY)
      : builtin("encodeText", [cast(str, STRING), charset], BINARY);
  }),
  is_valid_utf8: scalar("str binary", BOOLEAN, bytes => unlessNull([bytes], sql`(${validText(bytes)} IS NOT NULL)`)),
  make_valid_utf8: scalar(
    "str binary",
    STRING,
    bytes => sql`coalesce(${validText(bytes)}, ${builtin("repairUtf8", [bytes], STRING)})`,
  ),
  to_binary: toBinary(false),
  try_aes_decrypt: decrypting(true),
  try_to_binary: toBinary(true),
  try_validate_utf8: scalar("str binary", STRING, validText, NULLABLE),
  unbase64: scalar("str string", BINARY, fromBase64),
  unhex: scalar("str string", BINARY, fromHex, NULLABLE),
  validate_utf8: scalar("str binary", STRING, bytes => {
    const refusal = raise`The bytes ${typed(sql`hex(${bytes})`, STRING)} are not UTF-8. try_validate_utf8 gives null.`;
    return unlessNull([bytes], sql`coalesce(${validText(bytes)}, ${refusal})`);
  }),
} satisfies Record<string, Definition>;
