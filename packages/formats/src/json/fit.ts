// JSON as the values of a DataFrame's columns, by Spark's rules. Each value reaches its type from its own text.

import { rowFromValues } from "#records";
import { type DataType, type Field, type FieldSyntax, fieldParser, Instant, isIntegral, typeName } from "#schema";
import { JsonArray, type JsonNode, JsonNumber, JsonObject, textOf } from "./nodes.ts";

/** Gives undefined for what its type cannot hold. */
type Fit<From> = (from: From) => unknown;

/** The year 10000. A larger number is surely in another unit. */
const MAX_EPOCH_SECONDS = 253_402_300_800;

const BASE64 = /^[\w+/\s-]*={0,2}\s*$/;

/** Half of an emoji, which JSON can spell and UTF-8 cannot, becomes U+FFFD. */
export const wellFormed = (text: string): string => (text as string & { toWellFormed(): string }).toWellFormed();

/** What a JSON string stands for in a column. Where it cannot be text, an empty one is null. */
export function stringFit(type: DataType, syntax: FieldSyntax): Fit<string> {
  switch (type.kind) {
    case "string":
      return wellFormed;
    case "binary":
      return text => (BASE64.test(text) ? Buffer.from(text, "base64") : undefined);
    case "array":
    case "map":
    case "struct":
    case "interval":
      return text => (text === "" ? null : undefined);
    default: {
      const parse = fieldParser(type, syntax);
      return text => (text === "" ? null : parse(text));
    }
  }
}

function numberFit(type: DataType, syntax: FieldSyntax, parse: Fit<string>): Fit<JsonNumber> {
  if (isIntegral(type)) {
    return number => parse(number.isInteger || !Number.isSafeInteger(number.value) ? number.text : `${number.value}`);
  }
  const byPattern = (pattern?: string): Fit<JsonNumber> => (pattern ? ({ text }) => parse(text) : () => undefined);
  switch (type.kind) {
    case "double":
      return ({ value }) => value;
    case "float":
      return ({ value }) => Math.fround(value);
    case "decimal":
      return ({ text }) => parse(text);
    case "date":
      return byPattern(syntax.dateFormat);
    case "timestamp_ntz":
      return byPattern(syntax.timestampNTZFormat ?? syntax.timestampFormat);
    case "timestamp": {
      const spelled = byPattern(syntax.timestampFormat);
      const isSeconds = ({ isInteger, value }: JsonNumber): boolean => isInteger && Math.abs(value) < MAX_EPOCH_SECONDS;
      return number => spelled(number) ?? (isSeconds(number) ? new Instant(number.value * 1000) : undefined);
    }
    default:
      return () => undefined;
  }
}

/** Fits objects to columns. A field that does not fit is null, and so is an array or a map with such an item. */
export class RowFitter {
  /** What was wrong with the first value that did not fit, since this was last cleared. */
  problem: string | undefined;
  readonly fit: (object: JsonObject) => Record<string, unknown>;
  readonly #syntax: FieldSyntax;

  constructor(columns: Field[], syntax: FieldSyntax) {
    this.#syntax = syntax;
    this.fit = this.#fieldsFit(columns, "");
  }

  #fieldsFit(fields: Field[], prefix: string): (object: JsonObject) => Record<string, unknown> {
    const names = fields.map(({ name }) => name);
    const indexes = new Map(names.map((name, index) => [name, index]));
    const fits = fields.map(({ name, type }) => this.#fitOf(type, prefix + name));
    const makeRow = rowFromValues(names);
    return ({ keys, values }) => {
      const row: unknown[] = new Array(names.length).fill(null);
      for (let i = 0; i < keys.length; i++) {
        const index = indexes.get(keys[i]) ?? indexes.get(wellFormed(keys[i]));
        if (index !== undefined) row[index] = values[i];
      }
      for (let i = 0; i < row.length; i++) row[i] = fits[i](row[i] as JsonNode) ?? null;
      return makeRow(row) as Record<string, unknown>;
    };
  }

  #nestedFit(type: DataType, path: string): Fit<JsonArray | JsonObject> {
    switch (type.kind) {
      case "struct": {
        const fit = this.#fieldsFit(type.fields, `${path}.`);
        return node => (node instanceof JsonObject ? fit(node) : undefined);
      }
      case "array": {
        const fit = this.#fitOf(type.element, path);
        return node => {
          const items = node instanceof JsonArray ? node.items.map(fit) : undefined;
          return items?.includes(undefined) ? undefined : items;
        };
      }
      case "map": {
        const [fitKey, fitValue] = [stringFit(type.key, this.#syntax), this.#fitOf(type.value, path)];
        return node => {
          if (!(node instanceof JsonObject)) return undefined;
          const last = new Map(node.keys.map((key, i) => [key, node.values[i]]));
          const entries = Array.from(last, ([key, value]) => [fitKey(key) ?? undefined, fitValue(value)] as const);
          return entries.some(entry => entry.includes(undefined)) ? undefined : new Map(entries);
        };
      }
      default:
        return () => undefined;
    }
  }

  #fitOf(type: DataType, path: string): Fit<JsonNode> {
    if (type.kind === "string") return node => (node === null ? null : wellFormed(textOf(node)));
    const fitString = stringFit(type, this.#syntax);
    const fitNumber = numberFit(type, this.#syntax, fitString);
    const fitNested = this.#nestedFit(type, path);
    const fit: Fit<JsonNode & {}> = node => {
      if (node instanceof JsonNumber) return fitNumber(node);
      if (typeof node === "string") return fitString(node);
      if (typeof node === "boolean") return type.kind === "boolean" ? node : undefined;
      return fitNested(node);
    };
    return node => {
      const value = node === null ? null : fit(node);
      if (value === undefined)
        this.problem ??= `has ${shown(node)} in the column ${path}, which is no ${typeName(type)}`;
      return value;
    };
  }
}

/** For a message. */
export const shown = (node: JsonNode): string =>
  typeof node === "string" ? JSON.stringify(node.slice(0, 100)) : textOf(node).slice(0, 100);
