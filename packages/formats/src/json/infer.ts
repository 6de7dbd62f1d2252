// The columns of JSON objects, by Spark's rules. Each range finds its own, and the driver merges them.

import { HibanaError } from "#base";
import type { JsonInference } from "#plan";
import {
  arrayOf,
  BOOLEAN,
  column,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  type FieldSyntax,
  fieldParser,
  isNumeric,
  isRoundedWhole,
  LONG,
  MAX_NESTING,
  MAX_PRECISION,
  NULL,
  STRING,
  structOf,
  TIMESTAMP,
  type Widening,
  widenFields,
  widenType,
} from "#schema";
import { wellFormed } from "./fit.ts";
import { JsonArray, type JsonNode, JsonNumber, JsonObject } from "./nodes.ts";

const MAX_FIELDS = 10_000;
const MAX_LONG_DIGITS = 18;

/** A column whose values have types that do not mix holds their JSON. */
const AS_TEXT: Widening = {
  matches: (a, b) => a === b,
  onClash: (a, b) => (isNumeric(a) && isNumeric(b) ? DOUBLE : STRING),
};

const ANY_ARRAY = arrayOf(NULL);
const ANY_STRUCT = structOf([]);

const mapCure = (path: string): string =>
  `Give a schema${path && ` in which \`${path}\` is a STRING or a MAP<STRING, STRING>`}, or read it with sc.jsonFile.`;

/** The narrowest decimal that holds a number as it is written, or else a double. */
function decimalFor(text: string): DataType {
  const [, whole, fraction = "", exponent = "0"] = /^-?0*(\d*)(?:\.(\d+))?(?:e(.+))?$/i.exec(text) ?? [];
  if (whole === undefined) return DOUBLE;
  const scale = Math.max(fraction.length - Number(exponent), 0);
  const precision = Math.max(whole.length + Number(exponent), 0) + scale || 1;
  return precision > MAX_PRECISION ? DOUBLE : decimal(precision, scale);
}

function leafTyper(options: JsonInference, syntax: FieldSyntax): (node: boolean | string | JsonNumber) => DataType {
  const parseTime = fieldParser(TIMESTAMP, syntax);
  // A schema may take a year for a timestamp. A guess must not.
  const isTime = (text: string): boolean =>
    (syntax.timestampFormat !== undefined || /^\d{4}-\d\d?-\d/.test(text)) && parseTime(text) !== undefined;
  return node => {
    if (node === "") return NULL;
    if (typeof node === "string") return options.inferTimestamp && isTime(node) ? TIMESTAMP : STRING;
    if (options.primitivesAsString) return STRING;
    if (typeof node === "boolean") return BOOLEAN;
    const { text, isInteger } = node;
    if (!isInteger) return options.prefersDecimal ? decimalFor(text) : DOUBLE;
    return text.length <= MAX_LONG_DIGITS || BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? LONG : decimalFor(text);
  };
}

/** What has been seen at one place in the records. It changes in place, so that a record like the last costs little. */
class Seen {
  readonly path: string;
  /** Of an array or a struct, only the kind. */
  type: DataType = NULL;
  element?: Seen;
  readonly fields = new Map<string, Seen>();
  /** The keys of the latest object, and what each leads to. */
  readonly lastKeys: string[] = [];
  readonly lastFields: Seen[] = [];

  constructor(path: string) {
    this.path = path;
  }

  field(key: string): Seen {
    const name = wellFormed(key);
    let field = this.fields.get(name);
    if (!field) this.fields.set(name, (field = new Seen(this.path ? `${this.path}.${name}` : name)));
    if (this.fields.size > MAX_FIELDS) {
      throw new HibanaError(`These JSON objects have over ${MAX_FIELDS} different keys. ${mapCure(this.path)}`);
    }
    return field;
  }

  get columns(): Field[] {
    return Array.from(this.fields, ([name, field]) => column(name, field.fullType));
  }

  get fullType(): DataType {
    if (this.type === ANY_STRUCT) return structOf(this.columns);
    return this.type === ANY_ARRAY ? arrayOf(this.element!.fullType) : this.type;
  }
}

/** What a range shows of its columns. */
export interface JsonEvidence {
  columns: Field[];
  /** The paths at which there is a whole number that a double would change. */
  rounded: string[];
}

export class ColumnFinder {
  readonly #rounded = new Set<string>();
  readonly #root = new Seen("");
  readonly #typeOfLeaf: ReturnType<typeof leafTyper>;

  constructor(options: JsonInference, syntax: FieldSyntax) {
    this.#typeOfLeaf = leafTyper(options, syntax);
  }

  get evidence(): JsonEvidence {
    return { columns: this.#root.columns, rounded: [...this.#rounded] };
  }

  add(row: JsonObject): void {
    this.#see(this.#root, row, 0);
  }

  addTextColumn(name: string): void {
    this.#root.field(name).type = STRING;
  }

  #see(seen: Seen, node: JsonNode, depth: number): void {
    if (node === null || seen.type === STRING) return;
    const own =
      node instanceof JsonObject ? ANY_STRUCT : node instanceof JsonArray ? ANY_ARRAY : this.#typeOfLeaf(node);
    if (node instanceof JsonNumber && node.isInteger && isRoundedWhole(node.text)) this.#rounded.add(seen.path);
    if (own !== seen.type) seen.type = widenType(seen.type, own, AS_TEXT);
    if (own !== seen.type) return;
    if (depth > MAX_NESTING) {
      const [name] = seen.path.split(".");
      throw new HibanaError(`The JSON column \`${name}\` is nested more than ${MAX_NESTING} deep. ${mapCure(name)}`);
    }
    if (node instanceof JsonArray) {
      seen.element ??= new Seen(seen.path);
      for (const item of node.items) this.#see(seen.element, item, depth + 1);
    } else if (node instanceof JsonObject) {
      const { lastKeys, lastFields } = seen;
      for (let i = 0; i < node.keys.length; i++) {
        if (lastKeys[i] !== node.keys[i]) lastFields[i] = seen.field((lastKeys[i] = node.keys[i]));
        this.#see(lastFields[i], node.values[i], depth + 1);
      }
    }
  }
}

interface Settling {
  dropsNulls: boolean;
  rounded: Set<string>;
}

/** What held only nulls or empty objects is text, or with `dropsNulls` nothing. So are numbers that no one type holds. */
function settled(type: DataType, path: string, how: Settling): DataType | undefined {
  if (type.kind === "double" && how.rounded.has(path)) return STRING;
  if (type.kind === "array") {
    const element = settled(type.element, path, how);
    return element && arrayOf(element);
  }
  if (type.kind !== "struct" && type.kind !== "null") return type;
  const fields = type.kind === "struct" ? settledFields(type.fields, `${path}.`, how) : [];
  const names = new Map<string, string>();
  for (const { name } of fields) {
    const other = names.get(name.toLowerCase());
    if (other !== undefined) {
      throw new HibanaError(
        `The JSON keys \`${other}\` and \`${name}\` in \`${path}\` differ only in case, so a struct cannot hold both. ${mapCure(path)}`,
      );
    }
    names.set(name.toLowerCase(), name);
  }
  return fields.length > 0 ? structOf(fields) : how.dropsNulls ? undefined : STRING;
}

const settledFields = (fields: Field[], prefix: string, how: Settling): Field[] =>
  fields
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, type }) => {
      const own = settled(type, prefix + name, how);
      return own ? [column(name, own)] : [];
    });

/** The columns of a table, sorted by name, from those of its ranges. */
export function mergeJsonColumns(ranges: JsonEvidence[], { dropFieldIfAllNull }: JsonInference): Field[] {
  const fields = ranges.reduce<Field[]>((all, next) => widenFields(all, next.columns, AS_TEXT), []);
  return settledFields(fields, "", {
    dropsNulls: dropFieldIfAllNull,
    rounded: new Set(ranges.flatMap(range => range.rounded)),
  });
}
