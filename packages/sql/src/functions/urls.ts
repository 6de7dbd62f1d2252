import { quoteText, STRING } from "#schema";
import { listed, type Sql, sql } from "../values/sql.ts";
import { raiseAs, type Value, when } from "../values/value.ts";
import { type Definition, NULLABLE, scalar } from "./definition.ts";

/** A pattern for each part of a URL, whose group is that part. */
const URL_PARTS = {
  PROTOCOL: "^([^:/?#]+):",
  AUTHORITY: "^[^/?#]*//([^/?#]+)",
  USERINFO: "^[^/?#]*//([^/?#@]*)@",
  HOST: "^[^/?#]*//(?:[^/?#@]*@)?(\\[[^\\]]*\\]|[^:/?#]+)",
  PATH: "^(?:[^/?#]*//[^/?#]*)?([^?#]*)",
  FILE: "^(?:[^/?#]*//[^/?#]*)?([^#]*)",
  QUERY: "^[^?#]*\\?([^#]*)",
  REF: "#(.*)",
};

const BAD_ESCAPE = "%[0-9a-fA-F]?([^0-9a-fA-F]|$)";
/** What Java refuses: a character that must be escaped, a second fragment, or a scheme that is none. */
const INVALID = `[\\x00-\\x20\\x7f"<>\\\\^\`{|}]|${BAD_ESCAPE}|#.*#|^(?:[^a-zA-Z/?#][^/?#]*|[^:/?#]*[^a-zA-Z\\d+.:/?#-][^/?#]*)?:`;

function urlPart(url: Value, part: Value, key?: Value): Sql {
  const first = (text: Sql, wanted: Sql): Sql => sql`regexp_extract_all(${text}, ${wanted}, 1)[1]`;
  const parts = Object.entries(URL_PARTS).map(
    ([name, pattern]) => sql`WHEN '${name}' THEN ${first(url, quoteText(pattern))}`,
  );
  const found = sql`CASE ${part} ${listed(parts, " ")} END`;
  return key
    ? when(sql`${part} = 'QUERY'`, first(found, sql`'(?:^|&)' || regexp_escape(${key}) || '=([^&]*)'`))
    : found;
}

const urlDecoded = (str: Value, otherwise: Sql): Sql =>
  when(sql`regexp_matches(${str}, '${BAD_ESCAPE}')`, otherwise, sql`url_decode(replace(${str}, '+', ' '))`);

export const URLS = {
  parse_url: scalar("url string, part string, key? string", STRING, urlPart, NULLABLE),
  try_parse_url: scalar(
    "url string, part string, key? string",
    STRING,
    (url, part, key?: Value) => when(sql`NOT regexp_matches(${url}, ${quoteText(INVALID)})`, urlPart(url, part, key)),
    NULLABLE,
  ),
  try_url_decode: scalar("str string", STRING, str => sql`try(${urlDecoded(str, "NULL")})`, NULLABLE),
  url_decode: scalar("str string", STRING, str =>
    urlDecoded(str, raiseAs("CANNOT_DECODE_URL")`'${str}' is not URL-encoded: a % needs two hexadecimal digits.`),
  ),
  url_encode: scalar(
    "str string",
    STRING,
    str => sql`replace(replace(replace(url_encode(${str}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  ),
} satisfies Record<string, Definition>;
