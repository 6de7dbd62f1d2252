// JSON text as Spark reads it: with single quotes, and with whatever follows the first value ignored.
import {
  ColumnFinder,
  JsonArray,
  type JsonNode,
  JsonNumber,
  JsonObject,
  JsonParser,
  JsonSyntaxError,
  mergeJsonColumns,
  wellFormed,
} from "#formats";
import type { JsonDialect, JsonInference } from "#plan";
import {
  type DataType,
  doubleText,
  type FieldSyntax,
  fail,
  fieldParser,
  Instant,
  isIntegral,
  PLAIN_SYNTAX,
  STRING,
  typeName,
} from "#schema";
import { type Call, type RowFunction, strict } from "./builtin.ts";
import { intervalParser } from "./intervals.ts";
import { type NodeReader, nodeReader } from "./nodes.ts";
import { typeText } from "./type-text.ts";
import { STRICT_JSON, storedVariant } from "./variants.ts";

export const USUAL_JSON: JsonDialect = { ...STRICT_JSON, allowSingleQuotes: true, allowNonNumericNumbers: true };

export interface JsonReading {
  dialect: JsonDialect;
  syntax: Partial<FieldSyntax>;
  failsFast: boolean;
  /** The field, if the schema has it, that gets a text which does not fit. */
  corruptColumn: string;
}

function parsed(parser: JsonParser, text: string): JsonNode | JsonSyntaxError | undefined {
  try {
    return parser.parse(text, true);
  } catch (error) {
    if (error instanceof JsonSyntaxError) return error;
    throw error;
  }
}

/** JSON's own syntax, with no spaces. */
export function compact(node: JsonNode): string {
  if (node instanceof JsonArray) return `[${node.items.map(compact)}]`;
  if (node instanceof JsonObject) return `{${node.keys.map((key, i) => `${compact(key)}:${compact(node.values[i])}`)}}`;
  if (!(node instanceof JsonNumber)) return JSON.stringify(typeof node === "string" ? wellFormed(node) : node);
  if (node.isInteger) return String(BigInt(node.text));
  return Number.isFinite(node.value) ? doubleText(node.value) : `"${node.value}"`;
}

const NOT_FINITE = /^(NaN|[+-]?Infinity|[+-]INF)$/;
const BASE64 = /^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

/** Stricter than a file's reader: as in Spark, "1" is no INT. */
function leafReader(type: DataType, syntax: FieldSyntax): NodeReader {
  const ofString =
    (parse: (text: string) => unknown): NodeReader =>
    node =>
      typeof node === "string" ? parse(node) : undefined;
  switch (type.kind) {
    case "variant":
      return storedVariant;
    case "string":
      return node => (typeof node === "string" ? wellFormed(node) : compact(node));
    case "boolean":
      return node => (typeof node === "boolean" ? node : undefined);
    case "binary":
      return ofString(text => (BASE64.test(text) ? Buffer.from(text, "base64") : undefined));
    case "interval":
      return ofString(intervalParser(type));
    case "float":
    case "double":
      return node => {
        const number = typeof node === "string" && NOT_FINITE.test(node) ? new JsonNumber(node, false) : node;
        return number instanceof JsonNumber ? number.value : undefined;
      };
  }
  const parse = fieldParser(type, syntax);
  if (isIntegral(type)) return node => (node instanceof JsonNumber && node.isInteger ? parse(node.text) : undefined);
  const fromString = ofString(parse);
  return node => {
    if (!(node instanceof JsonNumber)) return fromString(node);
    if (type.kind === "decimal") return parse(node.text);
    const isSeconds = type.kind === "timestamp" && node.isInteger && Math.abs(node.value) < 9e12;
    return isSeconds ? new Instant(node.value * 1000) : undefined;
  };
}

/** A field that does not fit is null, and so is a whole array or map that has such an item. */
export function fromJson({ settings, returns, timeZone }: Call<JsonReading>): RowFunction {
  const parser = new JsonParser(settings.dialect);
  const syntax = { ...PLAIN_SYNTAX, timeZone, ...settings.syntax, isExact: true };
  let problem: string | undefined;
  const read = nodeReader(returns, {
    leaf: type => leafReader(type, syntax),
    misfit: (node, type) => void (problem ??= `${compact(node).slice(0, 100)} is no ${typeName(type)}`),
  });
  const fields = returns.kind === "struct" ? returns.fields : undefined;
  const corrupt =
    fields?.findIndex(({ name, type }) => name === settings.corruptColumn && type.kind === "string") ?? -1;
  const isOfStructs = returns.kind === "array" && returns.element.kind === "struct";
  return strict((text: string) => {
    let node = parsed(parser, text);
    if (node === undefined) return null;
    // As in Spark, a lone object counts as an array of one.
    if (isOfStructs && node instanceof JsonObject) node = Object.assign(new JsonArray(), { items: [node] });
    problem = node instanceof JsonSyntaxError ? node.problem : node === null ? "it is null" : undefined;
    const value = (node instanceof JsonSyntaxError ? null : read(node)) ?? fields?.map(() => null);
    if (problem && settings.failsFast)
      fail(
        "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
        `from_json cannot read '${text.slice(0, 200)}': ${problem}. The mode PERMISSIVE gives nulls.`,
      );
    if (corrupt >= 0) (value as unknown[])[corrupt] = problem ? text : null;
    return value;
  });
}

/** Reads as get_json_object and its kin do. It gives undefined for a text that is not JSON. */
export function looseParser(): (text: string) => JsonNode | undefined {
  const parser = new JsonParser({ ...STRICT_JSON, allowSingleQuotes: true, allowUnquotedControlChars: true });
  return text => {
    const node = parsed(parser, text);
    return node instanceof JsonSyntaxError ? undefined : node;
  };
}

/** The same value in JSON that DuckDB reads, or null if Spark would not read it either. */
export function plainJson(): RowFunction {
  const parse = looseParser();
  return strict((text: string) => {
    const node = parse(text);
    return node === undefined ? null : compact(node);
  });
}

/** As Jackson lays it out: a line for each member of an object, and none for the items of an array. */
function indented(node: JsonNode, margin: string): string {
  if (node instanceof JsonArray) return `[${node.items.map(item => ` ${indented(item, margin)}`)} ]`;
  if (!(node instanceof JsonObject)) return node instanceof JsonNumber ? node.text : compact(node);
  const inner = `${margin}  `;
  const members = node.keys.map((key, i) => `${inner}${compact(key)} : ${indented(node.values[i], inner)}`);
  return members.length > 0 ? `{${members}${margin}}` : "{ }";
}

export function prettyJson(): RowFunction {
  const parser = new JsonParser(STRICT_JSON);
  return strict((text: string) => indented(parser.parse(text)!, "\n"));
}

export function schemaOfJson(text: string, { dialect, syntax }: JsonReading, inference: JsonInference): string {
  const node = parsed(new JsonParser(dialect), text) ?? null;
  if (node instanceof JsonSyntaxError) return fail(`'${text.slice(0, 200)}' is not JSON: ${node.problem}.`);
  const finder = new ColumnFinder(inference, { ...PLAIN_SYNTAX, ...syntax });
  finder.add(Object.assign(new JsonObject(), { keys: ["value"], values: [node] }));
  return typeText(mergeJsonColumns([finder.evidence], inference)[0]?.type ?? STRING);
}
