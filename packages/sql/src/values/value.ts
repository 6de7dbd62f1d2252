// A typed piece of DuckDB SQL, and the small things that are built from one.

import {
  type ArrayType,
  arrayOf,
  CONDITION_MARK,
  type Condition,
  type DataType,
  engineFieldName,
  engineType,
  type Field,
  fail,
  holdsType,
  type MapType,
  quoteName,
  quoteText,
  repeatedName,
  STRING,
  type StructType,
  structOf,
  typeName,
} from "#schema";
import type { Relation } from "../model/relation.ts";
import { freshVariable, listed, marked, repeats, type Sql, type SqlTree, sql, treeOf, Unprinted } from "./sql.ts";

/** The relations that a column has passed through, latest first, by which `df.col(name)` finds it. */
export interface History {
  relation: Relation;
  /** The column's place there. A hidden column has none. */
  index?: number;
  earlier?: History;
}

export interface Attribute {
  name: string;
  value: Value;
  qualifier?: string;
  /** The catalog and the database of the table that `qualifier` names. */
  namespace?: string[];
  metadata?: Field["metadata"];
  history?: History;
  /** A key that a join by name left out. `t.*` still includes it. */
  shadowed?: boolean;
  /** The hidden `_metadata` of a source of files. */
  isMetadata?: boolean;
}

export type Constant = string | number | boolean | null;

/** An expression whose DuckDB type is exactly `engineType(type)`. In a template it stands for its SQL. */
export class Value extends Unprinted {
  readonly sql: SqlTree;
  readonly type: DataType;
  readonly nullable: boolean;
  /** How Spark prints the expression, which is the name of a column made from it. */
  readonly shown: string = "";
  /** The column's name, where that is not `shown`. */
  readonly label?: string;
  /** A cast is named for what it casts as a column, but not as a field of a struct. */
  readonly isCast?: boolean;
  /** Set by an alias, for the column that it names. */
  readonly metadata?: Field["metadata"];
  /** Set for a literal. */
  readonly constant?: Constant;
  /** Set for a whole number as it was written, before any cast: how many digits it has. */
  readonly digits?: number;
  /** Set for a field of a struct. */
  readonly fieldName?: string;
  /** Set for an array that was written item by item. */
  readonly items?: Value[];
  /** Set for a map that was written entry by entry. */
  readonly entries?: [key: Value, value: Value][];
  /** The column that this is, if it is just a column. */
  readonly attribute?: Attribute;
  /** Set for a lambda: gives its body for these arguments. */
  readonly apply?: (...args: Value[]) => Value;
  readonly arity?: number;
  /** For a lambda's argument: what tells this call of the lambda from the others, where the value itself may not. */
  readonly turn?: Sql;

  constructor(piece: Sql, type: DataType, nullable = true) {
    super();
    this.sql = treeOf(piece);
    this.type = type;
    this.nullable = nullable;
  }

  get name(): string {
    return this.label ?? this.shown;
  }

  with(changes: Partial<Value>): Value {
    return Object.assign(new Value(this.sql, this.type), this, changes);
  }
}

export const typed = (piece: Sql, type: DataType, nullable = true): Value => new Value(piece, type, nullable);
export const as = (piece: Sql, type: DataType): Sql => sql`CAST(${piece} AS ${engineType(type)})`;
export const tryAs = (piece: Sql, type: DataType): Sql => sql`TRY_CAST(${piece} AS ${engineType(type)})`;
export const nullOf = (type: DataType): Value => typed(as("NULL", type), type).with({ constant: null, shown: "NULL" });
export const text = (value: string): Value =>
  typed(quoteText(value), STRING, false).with({ constant: value, shown: value });
export const when = (test: Sql, then: Sql, otherwise: Sql = "NULL"): Sql =>
  sql`CASE WHEN ${test} THEN ${then} ELSE ${otherwise} END`;
export const anyNullable = (values: Value[]): boolean => values.some(value => value.nullable);
export const typeOf = (value: Value): string => typeName(value.type).toUpperCase();
export const described = (value: Value): string => `\`${value.shown}\` (${typeOf(value)})`;

/** `sql`, or null if any of the values is. */
export function unlessNull(values: Value[], piece: Sql): Sql {
  // DuckDB may move a filter to the other side of an EXCEPT or a join, where there are nulls after all.
  const mayBeNull = (value: Value): boolean =>
    value.nullable || (treeOf(piece).canFail && value.constant === undefined);
  const tests = values.filter(mayBeNull).map(value => sql`${value} IS NULL`);
  return tests.length > 0 ? when(listed(tests, " OR "), "NULL", piece) : piece;
}

/** SQL that fails the query: raise`No item at ${index}.` */
export function raise(words: TemplateStringsArray, ...values: (Value | string | number)[]): Sql {
  const parts = words.flatMap((word, i) => [word, values[i] ?? ""]);
  const message = parts.map(part => (part instanceof Value ? part : quoteText(String(part))));
  return marked(sql`error(concat(${listed(message)}))`, { canFail: true });
}

/** `raise`, for an error that Spark has a name for: raiseAs("DIVIDE_BY_ZERO")`Division by zero.` */
export const raiseAs =
  (condition: Condition): typeof raise =>
  ([first, ...rest], ...values) =>
    raise(Object.assign([CONDITION_MARK + condition + CONDITION_MARK + first, ...rest], { raw: [] }), ...values);

/** A literal argument's value. */
export function constantOf<T extends Constant>(value: Value, what: string): T {
  if (value.constant === undefined || value.constant === null)
    fail("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", `The ${what} must be a constant, not \`${value.shown}\`.`);
  return value.constant as T;
}

/** A parameter for a lambda. */
export const variable = (type: DataType, nullable = true): Value => typed(freshVariable(), type, nullable);

/** Computes each piece once, and hands `build` their names. */
export function bound(pieces: Sql[], build: (...names: SqlTree[]) => Sql): Sql {
  const names = pieces.map(freshVariable);
  return sql`invoke(lambda ${listed(names)}: ${build(...names)}, ${listed(pieces)})`;
}

/** What `build` gives, or null where DuckDB fails to compute that. An error of the values themselves still counts. */
export function unlessOverflow(values: Value[], build: (...values: Value[]) => Value): Value {
  let result!: Value;
  const piece = bound(values, (...names) => {
    result = build(...values.map((value, i) => value.with({ sql: names[i] })));
    return result.sql.canFail ? result : sql`TRY(${result})`;
  });
  return typed(piece, result.type);
}

const MAX_REPEATED_SIZE = 200;
const isCostly = ({ sql: { size, isVolatile, hasSubquery } }: Value): boolean =>
  size > MAX_REPEATED_SIZE || isVolatile || hasSubquery;

/**
 * Lets `build` mention its arguments many times. Those that are volatile or long are computed once,
 * or else the copies would differ, and nested calls would grow exponentially.
 */
export function sharing(values: Value[], build: (...values: Value[]) => Value): Value {
  const direct = build(...values);
  const shared = values.filter(value => value.constant === undefined && !value.apply);
  if (!shared.some(value => isCostly(value) && repeats(direct, value))) return direct;
  const names = new Map(shared.map(value => [value, value.with({ sql: freshVariable() })]));
  const body = build(...values.map(value => names.get(value) ?? value));
  return body.with({
    sql: sql`invoke(lambda ${listed([...names.values()])}: ${body}, ${listed([...names.keys()])})`,
  });
}

/** `sharing`, for one piece of SQL. */
export const once = (piece: Sql, build: (value: Value) => Sql): Sql =>
  sharing([typed(piece, STRING)], value => typed(build(value), STRING)).sql;

export function elementOf(array: Value): Value {
  const { element, containsNull } = array.type as ArrayType;
  return variable(element, containsNull);
}

/** An array of what `change` makes of each item. */
export function mapItems(array: Value, change: (item: Value) => Value): Value {
  const item = elementOf(array);
  const changed = change(item);
  return typed(
    sql`list_transform(${array}, lambda ${item}: ${changed})`,
    arrayOf(changed.type, changed.nullable),
    array.nullable,
  );
}

export const fieldOf = (struct: Value, field: Field): Value =>
  typed(
    sql`struct_extract(${struct}, ${quoteText(engineFieldName(field.name))})`,
    field.type,
    struct.nullable || field.nullable,
  ).with({
    shown: field.name,
    fieldName: field.name,
  });

export const fieldsOf = (struct: Value): Value[] =>
  struct.type.kind === "struct" ? struct.type.fields.map(field => fieldOf(struct, field)) : [];

export function struct(members: [name: string, value: Value][]): Value {
  const repeated = repeatedName(members.map(([name]) => name));
  if (repeated !== undefined) fail(`A struct cannot have two fields named \`${repeated}\`. Give one an alias.`);
  if (members.length === 0) fail("A struct needs at least one field.");
  const type = structOf(members.map(([name, { type, nullable }]) => ({ name, type, nullable })));
  return typed(
    sql`struct_pack(${listed(members.map(([name, value]) => sql`${quoteName(engineFieldName(name))} := ${value}`))})`,
    type,
    false,
  );
}

/** A map as an array of structs with the fields `key` and `value`. */
export function entriesOf(map: Value): Value {
  const { key, value, valueContainsNull } = map.type as MapType;
  const entry = structOf([
    { name: "key", type: key, nullable: false },
    { name: "value", type: value, nullable: valueContainsNull },
  ]);
  return typed(sql`map_entries(${map})`, arrayOf(entry, false), map.nullable);
}

/** The value with what `change` makes of each part whose type, in the like-shaped `shape`, is `wanted`. */
export function changeParts(
  value: Value,
  shape: DataType,
  wanted: (type: DataType) => boolean,
  change: (part: Value, type: DataType) => Value,
): Value {
  if (!holdsType(shape, wanted)) return value;
  if (wanted(shape)) return sharing([value], part => change(part, shape));
  const inner = (part: Value, type: DataType): Value => changeParts(part, type, wanted, change);
  const members = (whole: Value, types: DataType[]): Value =>
    struct(fieldsOf(whole).map((field, i) => [field.shown, inner(field, types[i])]));
  if (shape.kind === "array") return mapItems(value, item => inner(item, shape.element));
  if (shape.kind === "map")
    return mapFrom(mapItems(entriesOf(value), entry => members(entry, [shape.key, shape.value])));
  const types = (shape as StructType).fields.map(field => field.type);
  return sharing([value], whole => {
    const changed = members(whole, types);
    return typed(unlessNull([whole], changed), changed.type, whole.nullable);
  });
}

/** The map whose entries are an array of structs of two fields. */
export function mapFrom(entries: Value): Value {
  const [key, value] = fieldsOf(elementOf(entries));
  return typed(
    sql`map_from_entries(${entries})`,
    { kind: "map", key: key.type, value: value.type, valueContainsNull: value.nullable },
    entries.nullable,
  );
}
