// Column types as DDL, and the types that JavaScript values have.
import { types } from "node:util";
import { type Column, type ColumnType, HibanaError } from "#plan";
import { describeRecord } from "#records";

export const VOID: ColumnType = { kind: "void" };
const STRING: ColumnType = { kind: "string" };
const LONG: ColumnType = { kind: "bigint" };
const DOUBLE: ColumnType = { kind: "double" };
const BOOLEAN: ColumnType = { kind: "boolean" };
const HUGE: ColumnType = { kind: "decimal", precision: 38, scale: 0 };

const MAX_NESTING = 100;

const SIMPLE_KINDS = "void boolean tinyint smallint int bigint float double string binary date timestamp timestamp_ntz";
const ALIASES = new Map(
  Object.entries({
    ...Object.fromEntries(SIMPLE_KINDS.split(" ").map(kind => [kind, kind])),
    ...{
      byte: "tinyint",
      short: "smallint",
      integer: "int",
      long: "bigint",
      real: "float",
      timestamp_ltz: "timestamp",
    },
  }),
);

/** As Spark's `simpleString`, such as `array<struct<id:bigint>>`. */
export function typeName(type: ColumnType): string {
  switch (type.kind) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "array":
      return `array<${typeName(type.element)}>`;
    case "map":
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case "struct":
      return `struct<${type.fields.map(field => `${field.name}:${typeName(field.type)}`)}>`;
    default:
      return type.kind;
  }
}

class DdlParser {
  readonly #text: string;
  readonly #tokens: string[];

  constructor(text: string) {
    this.#text = text;
    this.#tokens = (text.match(/`(?:[^`]|``)*`|[\p{L}\p{N}_]+|\S/gu) ?? []).reverse();
  }

  #fail(expected: string): never {
    const found = this.#tokens.length > 0 ? `"${this.#tokens.at(-1)}"` : "its end";
    throw new HibanaError(
      `The schema "${this.#text}" needs ${expected} at ${found}. Write it like "id BIGINT, tags ARRAY<STRING>".`,
    );
  }

  #take(token: string): boolean {
    return this.#tokens.at(-1)?.toLowerCase() === token && this.#tokens.pop() !== undefined;
  }

  #expect<T>(token: string, result?: T): T {
    return this.#take(token) ? result! : this.#fail(`"${token}"`);
  }

  #integer(least: number, most: number): number {
    const value = Number(this.#tokens.at(-1));
    if (!(value >= least && value <= most)) this.#fail(`a number from ${least} to ${most}`);
    this.#tokens.pop();
    return value;
  }

  type(depth = 0): ColumnType {
    if (depth > MAX_NESTING) this.#fail("less nesting");
    for (const [alias, kind] of ALIASES) if (this.#take(alias)) return { kind } as ColumnType;
    if (this.#take("varchar") || this.#take("char")) {
      if (this.#take("(")) this.#expect(")", this.#integer(0, Infinity));
      return STRING;
    }
    if (this.#take("decimal") || this.#take("numeric") || this.#take("dec")) {
      if (!this.#take("(")) return { kind: "decimal", precision: 10, scale: 0 };
      const precision = this.#integer(1, 38);
      return this.#expect(")", {
        kind: "decimal",
        precision,
        scale: this.#take(",") ? this.#integer(0, precision) : 0,
      });
    }
    const kind = ["array", "map", "struct"].find(name => this.#take(name)) ?? this.#fail("a type");
    this.#expect("<");
    if (kind === "struct") return this.#expect(">", { kind, fields: this.columns(depth + 1) });
    const first = this.type(depth + 1);
    if (kind === "array") return this.#expect(">", { kind, element: first });
    this.#expect(",");
    return this.#expect(">", { kind: "map", key: first, value: this.type(depth + 1) });
  }

  columns(depth = 0): Column[] {
    const columns: Column[] = [];
    do {
      const token = this.#tokens.at(-1) ?? "";
      const name = token.length > 1 && token[0] === "`" ? token.slice(1, -1).replaceAll("``", "`") : token;
      if (!/^(`.|[\p{L}\p{N}_])/su.test(token)) this.#fail("a column's name");
      if (columns.some(column => column.name === name)) this.#fail("a name that it has not used");
      this.#tokens.pop();
      this.#take(":");
      columns.push({ name, type: this.type(depth) });
      if (this.#take("not")) this.#expect("null");
    } while (this.#take(","));
    return columns;
  }

  whole<T>(parse: (parser: this) => T): T {
    const result = parse(this);
    return this.#tokens.length === 0 ? result : this.#fail("a comma");
  }
}

export const parseSchema = (ddl: string): Column[] => new DdlParser(ddl).whole(parser => parser.columns());

export const parseType = (ddl: string): ColumnType => new DdlParser(ddl).whole(parser => parser.type());

/** Gives the type for a column whose values have two types that do not mix, or throws. */
export type OnClash = (a: ColumnType, b: ColumnType, name: string) => ColumnType;

const refuseClash: OnClash = (a, b, name) => {
  throw new HibanaError(
    `The column ${name} holds both ${typeName(a)} and ${typeName(b)}. Convert its values to one type in a map.`,
  );
};

const NUMBER_KINDS = ["tinyint", "smallint", "int", "bigint", "decimal", "float", "double"];

/** Fields keep the order in which they were first seen. Gives `a` itself where it needs no change. */
export function widerColumns(a: Column[], b: Column[], onClash: OnClash = refuseClash, prefix = ""): Column[] {
  let result = a;
  for (const [position, { name, type }] of b.entries()) {
    const index = result[position]?.name === name ? position : result.findIndex(column => column.name === name);
    const wider = index < 0 ? type : widerType(result[index].type, type, prefix + name, onClash);
    if (index < 0) result = [...result, { name, type }];
    else if (wider !== result[index].type) result = result.with(index, { name, type: wider });
  }
  return result;
}

/** The type that holds the values of both. Gives `a` itself where it needs no change. */
export function widerType(a: ColumnType, b: ColumnType, name: string, onClash: OnClash = refuseClash): ColumnType {
  if (a === b || b.kind === "void") return a;
  if (a.kind === "void") return b;
  if (a.kind === "array" && b.kind === "array") {
    const element = widerType(a.element, b.element, name, onClash);
    return element === a.element ? a : { kind: "array", element };
  }
  if (a.kind === "map" && b.kind === "map") {
    const [key, value] = [widerType(a.key, b.key, name, onClash), widerType(a.value, b.value, name, onClash)];
    return key === a.key && value === a.value ? a : { kind: "map", key, value };
  }
  if (a.kind === "struct" && b.kind === "struct") {
    const fields = widerColumns(a.fields, b.fields, onClash, `${name}.`);
    return fields === a.fields ? a : { kind: "struct", fields };
  }
  if (a.kind === "decimal" && b.kind === "decimal") {
    const scale = Math.max(a.scale, b.scale);
    const precision = Math.min(38, scale + Math.max(a.precision - a.scale, b.precision - b.scale));
    return scale === a.scale && precision === a.precision ? a : { kind: "decimal", precision, scale };
  }
  if (a.kind === b.kind) return a;
  const [rankA, rankB] = [NUMBER_KINDS.indexOf(a.kind), NUMBER_KINDS.indexOf(b.kind)];
  return rankA < 0 || rankB < 0 ? onClash(a, b, name) : rankA > rankB ? a : b;
}

/** A whole number is a bigint, until a fraction widens its column. An object with no fields counts as null. */
export function typeOfValue(value: unknown, name: string, onClash: OnClash = refuseClash, depth = 0): ColumnType {
  if (typeof value === "string") return STRING;
  if (typeof value === "number") return Number.isSafeInteger(value) ? LONG : DOUBLE;
  if (typeof value === "boolean") return BOOLEAN;
  if (value === null || value === undefined) return VOID;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? LONG : HUGE;
  if (value instanceof Date) return { kind: "timestamp" };
  if (value instanceof Uint8Array) return { kind: "binary" };
  return nestedTypeOf(value, name, onClash, depth);
}

function nestedTypeOf(value: unknown, name: string, onClash: OnClash, depth: number): ColumnType {
  if (depth > MAX_NESTING)
    throw new HibanaError(`The column ${name.split(".")[0]} is nested too deeply, or refers to itself.`);
  const common = (items: Iterable<unknown>): ColumnType => {
    let type = VOID;
    for (const item of items) type = widerType(type, typeOfValue(item, name, onClash, depth + 1), name, onClash);
    return type;
  };
  if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) {
    return { kind: "array", element: common(value as Iterable<unknown>) };
  }
  if (types.isMap(value)) return { kind: "map", key: common(value.keys()), value: common(value.values()) };
  if (typeof value !== "object" || types.isPromise(value) || types.isRegExp(value) || types.isNativeError(value)) {
    throw new HibanaError(
      `The column ${name} holds ${describeRecord(value)}, which no column type can. Convert it in a map.`,
    );
  }
  const fields = Object.entries(value as object).map(([field, item]) => ({
    name: field,
    type: typeOfValue(item, `${name}.${field}`, onClash, depth + 1),
  }));
  return fields.length > 0 ? { kind: "struct", fields } : VOID;
}

/** Makes strings of what held nothing but nulls, at any depth, as Spark does. */
export function settledType(type: ColumnType): ColumnType {
  switch (type.kind) {
    case "void":
      return STRING;
    case "array":
      return { kind: "array", element: settledType(type.element) };
    case "map":
      return { kind: "map", key: settledType(type.key), value: settledType(type.value) };
    case "struct":
      return { kind: "struct", fields: settledColumns(type.fields) };
    default:
      return type;
  }
}

export const settledColumns = (columns: Column[]): Column[] =>
  columns.map(({ name, type }) => ({ name, type: settledType(type) }));
