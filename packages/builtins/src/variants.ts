// Making variants, and taking them apart. schema/src/variant.ts says how one is stored.
import { HibanaError } from "#base";
import { JsonArray, type JsonNode, JsonNumber, JsonObject, JsonParser, JsonSyntaxError, wellFormed } from "#formats";
import type { JsonDialect } from "#plan";
import {
  arrayOf,
  BOOLEAN,
  column,
  type DataType,
  DOUBLE,
  decimal,
  doubleText,
  fail,
  isFloating,
  isNumeric,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
  structOf,
  timeFormatter,
  VARIANT,
  VARIANT_LETTERS,
  VARIANT_MARK,
  type Widening,
  widenType,
} from "#schema";
import { type Call, type Maybe, type RowFunction, strict } from "./builtin.ts";
import { instantAt } from "./times.ts";
import { typeText, withSortedFields } from "./type-text.ts";

export const STRICT_JSON: JsonDialect = {
  allowSingleQuotes: false,
  allowNonNumericNumbers: false,
  allowComments: false,
  allowUnquotedFieldNames: false,
  allowNumericLeadingZeros: false,
  allowBackslashEscapingAnyCharacter: false,
  allowUnquotedControlChars: false,
};

const PARSER = new JsonParser(STRICT_JSON);

/** A variant's nodes. Its marked values are strings there. */
export function nodesOf(json: string): JsonNode {
  try {
    const node = PARSER.parse(json, true);
    if (node === undefined) throw new JsonSyntaxError("it is empty", 0);
    return node;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const problem = error.problem.replace(/, which needs .*/, "");
    return fail(
      "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
      `'${json.slice(0, 200)}' is not JSON: ${problem}. try_parse_json gives null.`,
    );
  }
}

const marked = (kind: DataType["kind"], text: string): string =>
  JSON.stringify(VARIANT_MARK + VARIANT_LETTERS[kind] + text);
const storedString = (text: string): string =>
  text[0] === VARIANT_MARK ? marked("string", text) : JSON.stringify(wellFormed(text));

function storedDecimal(digits: string): string {
  const short = digits
    .replace(/(\.\d*?)0+$/, "$1")
    .replace(/\.$/, "")
    .replace(/^-0$/, "0");
  return short.includes(".") ? short : marked("decimal", short);
}

function decimalOf(digits: string): DataType & { kind: "decimal" } {
  const [whole, fraction = ""] = digits.replace(/^-?0*/, "").split(".");
  return decimal(whole.length + fraction.length || 1, fraction.length);
}

function storedNumber({ text, isInteger, value }: JsonNumber): string {
  if (isInteger && (text.length < 19 || BigInt.asIntN(64, BigInt(text)) === BigInt(text)))
    return text === "-0" ? "0" : text;
  const isExact = /^[-\d.]+$/.test(text) && decimalOf(text).precision <= MAX_PRECISION;
  return isExact ? storedDecimal(text) : marked("double", doubleText(value));
}

function storedObject(members: [key: string, stored: string][]): string {
  members.sort(([a], [b]) => (a < b ? -1 : 1));
  const repeated = members.find(([key], i) => key === members[i - 1]?.[0]);
  if (repeated)
    fail(
      "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
      `A variant cannot have the key "${repeated[0]}" twice. try_parse_json gives null.`,
    );
  return `{${members.map(([key, stored]) => `${JSON.stringify(wellFormed(key))}:${stored}`)}}`;
}

/** The variant for a piece of users' JSON. */
export function storedVariant(node: JsonNode): string {
  if (node instanceof JsonArray) return `[${node.items.map(storedVariant)}]`;
  if (node instanceof JsonObject) return storedObject(node.keys.map((key, i) => [key, storedVariant(node.values[i])]));
  if (node instanceof JsonNumber) return storedNumber(node);
  return typeof node === "string" ? storedString(node) : String(node);
}

/** A part of a variant, as a variant. */
export const partOf = (node: JsonNode): string =>
  typeof node === "object" && node !== null ? node.text : JSON.stringify(node);

export const parseJson = ({ settings: orNull }: Call<boolean>): RowFunction =>
  strict((json: string) => {
    try {
      return storedVariant(nodesOf(json));
    } catch (error) {
      if (orNull && error instanceof HibanaError) return null;
      throw error;
    }
  });

/** Each leaf of the value comes as its kind, a colon and its text. A timestamp's is its microseconds. */
export function toVariant({ timeZone }: Call): RowFunction {
  const format = timeFormatter("yyyy-MM-dd HH:mm:ss.SSSSSSxxx", timeZone);
  function leaf(kind: DataType["kind"], text: string): string {
    if (kind === "string") return storedString(text);
    if (kind === "decimal") return storedDecimal(text);
    if (kind === "timestamp")
      return marked(kind, format(instantAt(BigInt(text))).replace(/\.?0*(?=[+-]\d\d:\d\d$)/, ""));
    return kind in VARIANT_LETTERS ? marked(kind, text) : text;
  }
  function stored(value: unknown): string {
    if (value === null) return "null";
    if (Array.isArray(value)) return `[${value.map(stored)}]`;
    if (typeof value === "string") return leaf(...(value.split(/:(.*)/s, 2) as [DataType["kind"], string]));
    const isMap = value instanceof Map;
    const entries: [string, unknown][] = isMap ? [...value] : Object.entries(value as object);
    return storedObject(
      entries.map(([key, member]) => [isMap ? key.slice(key.indexOf(":") + 1) : key, stored(member)]),
    );
  }
  return strict(stored);
}

const KINDS = new Map(Object.entries(VARIANT_LETTERS).map(([kind, letter]) => [letter, kind as DataType["kind"]]));

/** The type and the text of a value that is not nested. */
export function leafOf(node: boolean | string | JsonNumber): [DataType, string] {
  if (typeof node === "boolean") return [BOOLEAN, String(node)];
  if (node instanceof JsonNumber) return [node.isInteger ? LONG : decimalOf(node.text), node.text];
  if (node[0] !== VARIANT_MARK) return [STRING, node];
  const [kind, text] = [KINDS.get(node[1])!, node.slice(2)];
  return [kind === "decimal" ? decimalOf(text) : ({ kind } as DataType), text];
}

export const variantMembers = strict((stored: string): Maybe<[Maybe<string>, string][]> => {
  const node = nodesOf(stored);
  if (node instanceof JsonObject) return node.keys.map((key, i) => [key, partOf(node.values[i])]);
  return node instanceof JsonArray ? node.items.map(item => [null, partOf(item)]) : null;
});

const OF_VARIANTS: Widening = {
  matches: (a, b) => a === b,
  onClash: (a, b) => (isNumeric(a) && isNumeric(b) && (isFloating(a) || isFloating(b)) ? DOUBLE : VARIANT),
};

const common = (types: DataType[]): DataType => types.reduce((a, b) => widenType(a, b, OF_VARIANTS), NULL);

function typeOf(node: JsonNode): DataType {
  if (node instanceof JsonArray) return arrayOf(common(node.items.map(typeOf)));
  if (node instanceof JsonObject) return structOf(node.keys.map((key, i) => column(key, typeOf(node.values[i]))));
  return node === null ? NULL : leafOf(node)[0];
}

/** A variant's type, as JSON, for `variantSchema`. */
export const variantType = strict((stored: string) => JSON.stringify(typeOf(nodesOf(stored))));

export const variantSchema = (types: Maybe<string[]>): string =>
  typeText(withSortedFields(common((types ?? []).map(type => JSON.parse(type)))), "OBJECT");
