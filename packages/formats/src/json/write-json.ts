// Writes what `toJson` gives. The usual values go straight into bytes, and any other through `toJson` itself.
import type { JsonOutput } from "#plan";
import { type FlatBatch, isBagOfFields, isRow } from "#records";
import type { OutputFile } from "#storage";
import type { RecordWriter } from "../task.ts";
import { type LineStyle, printLines, stringAt, writeEscaped } from "../text/flat-lines.ts";
import { builtLines, escapesOf, GIVE_UP, Piece, TextBuilder } from "../text/text-builder.ts";
import { checkDepth, toJson } from "./stringify.ts";

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');
const [TRUE, FALSE, NULL] = ["true", "false", "null"].map(word => new Piece(word));
const ESCAPES = escapesOf('"\\', BACKSLASH).fill(GIVE_UP, 0, 32);

/** Past this a value may refer to itself, which `toJson` finds out. */
const MAX_DEPTH = 16;

/** How many of a record's field names are remembered, in the order in which they come. */
const MAX_NAMES = 1024;

/** Within for-in, V8 makes this free and `Object.hasOwn` a call. */
const hasOwn = Object.prototype.hasOwnProperty;

/** Every label begins with a comma, and the first one's becomes the brace. */
function closeObject(to: DataView, start: number, at: number): number {
  const last = Math.max(at, start + 1);
  to.setUint8(start, OPEN_OBJECT);
  to.setUint8(last, CLOSE_OBJECT);
  return last + 1;
}

class JsonBuilder {
  readonly out = new TextBuilder();
  // Records mostly have the same fields as the one before, so each name is quoted once.
  readonly #names: string[] = [];
  readonly #labels: (Piece | undefined)[] = [];
  #field = 0;

  record(record: unknown): void {
    this.#field = 0;
    this.#value(record, 0);
  }

  flatObjects({ names, columns, length }: FlatBatch, { lineSep, omitsNulls }: JsonOutput): void {
    const fields = columns.map((column, i) => {
      const label = `,${JSON.stringify(names[i])}:`;
      return { column, label, ifNull: omitsNulls ? "" : `${label}null`, ifUndefined: "" };
    });
    printLines(this.out, length, {
      fields,
      string: this.#flatString,
      double: this.#flatDouble,
      close: closeObject,
      lineSep,
      extraBytes: 2,
    });
  }

  readonly #flatString: LineStyle["string"] = (to, at, column, index) => {
    const end = writeEscaped(to, at + 1, column, index, ESCAPES);
    if (end < 0) return this.#valueAt(at, stringAt(column, index));
    to.setUint8(at, QUOTE);
    to.setUint8(end, QUOTE);
    return end + 1;
  };

  readonly #flatDouble: LineStyle["double"] = (at, value) =>
    Number.isFinite(value) ? this.out.numberAt(at, value) : this.#valueAt(at, value);

  #valueAt(at: number, value: unknown): number {
    this.out.length = at;
    this.#value(value, 0);
    return this.out.length;
  }

  #value(value: unknown, depth: number): void {
    const { out } = this;
    if (typeof value === "string") this.#string(value);
    else if (typeof value === "number" && Number.isFinite(value)) out.number(value);
    else if (typeof value === "boolean") out.piece(value ? TRUE : FALSE);
    else if (value === null) out.piece(NULL);
    else if (typeof value !== "object" || depth > MAX_DEPTH || (value as { toJSON?: unknown }).toJSON) {
      out.text(toJson(value));
    } else if (Array.isArray(value)) this.#array(value, depth + 1);
    else if (value.constructor === Object || isBagOfFields(value))
      this.#object(value as Record<string, unknown>, depth + 1);
    else out.text(toJson(value));
  }

  #string(text: string): void {
    const { out } = this;
    out.byte(QUOTE);
    if (out.escaped(text, ESCAPES)) return out.byte(QUOTE);
    out.length--;
    out.text(JSON.stringify(text));
  }

  #array(items: unknown[], depth: number): void {
    this.out.byte(OPEN_ARRAY);
    for (let i = 0; i < items.length; i++) {
      if (i > 0) this.out.byte(COMMA);
      this.#value(items[i], depth);
    }
    this.out.byte(CLOSE_ARRAY);
  }

  #object(fields: Record<string, unknown>, depth: number): void {
    const { out } = this;
    const start = out.length;
    for (const name in fields) {
      const value = fields[name];
      if (value === undefined || !hasOwn.call(fields, name)) continue;
      this.#label(name);
      if (typeof value === "string") this.#string(value);
      else if (typeof value === "number" && Number.isFinite(value)) out.number(value);
      else this.#value(value, depth);
    }
    out.length = closeObject(out.viewWithRoom(2), start, out.length);
  }

  #label(name: string): void {
    const index = this.#field++;
    const label = index < this.#labels.length ? this.#labels[index] : undefined;
    if (label !== undefined && this.#names[index] === name) this.out.piece(label);
    else this.#newLabel(name, index);
  }

  #newLabel(name: string, index: number): void {
    if (index < MAX_NAMES) {
      this.#labels[index] = this.#names[index] === name ? new Piece(`,${JSON.stringify(name)}:`) : undefined;
      this.#names[index] = name;
    }
    this.out.byte(COMMA);
    this.#string(name);
    this.out.byte(COLON);
  }
}

/** As in Spark, an array or a map keeps its nulls. */
function withoutNullFields(value: unknown, depth = 0): unknown {
  checkDepth(depth);
  if (typeof value !== "object" || value === null || "toJSON" in value) return value;
  const inner = (item: unknown): unknown => withoutNullFields(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, inner);
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [key, inner(item)]));
  if (!isRow(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inner(item) ?? undefined]));
}

export function jsonWriter(options: JsonOutput, output: OutputFile): RecordWriter {
  const json = new JsonBuilder();
  const writeRecord = (record: unknown): void => json.record(options.omitsNulls ? withoutNullFields(record) : record);
  return builtLines(output, json.out, options.lineSep, writeRecord, batch => {
    const arePlain = batch.form === "object" && !batch.names.includes("toJSON");
    if (arePlain) json.flatObjects(batch, options);
    return arePlain;
  });
}
