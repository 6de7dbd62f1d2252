// The types of JavaScript values.
import { HibanaError } from "#base";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  type DataType,
  DOUBLE,
  type Field,
  isNumeric,
  LONG,
  mapOf,
  NULL,
  STRING,
  structOf,
  TIMESTAMP,
  typeName,
} from "./data-type.ts";

const MAX_NESTING = 100;
const CURE = 'Give a schema, such as "id long, name string".';

/** Whether a record holds its columns by name. */
export const isKeyed = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !(value instanceof Date) && !(Symbol.iterator in value);

function refuse(path: string, problem: string): never {
  throw new HibanaError(`Cannot infer the type of \`${path}\`: ${problem}. ${CURE}`);
}

/** The type that holds both `known` values and this one. */
export function widen(known: DataType, value: unknown, path: string, depth = 0): DataType {
  if (value === null || value === undefined) return known;
  if (depth > MAX_NESTING) refuse(path.split(".")[0], `it is nested more than ${MAX_NESTING} deep`);
  const all = (start: DataType, values: Iterable<unknown>): DataType => {
    let type = start;
    for (const each of values) type = widen(type, each, path, depth + 1);
    return type;
  };
  let type: DataType;
  if (typeof value === "string") type = STRING;
  else if (typeof value === "number") type = Number.isSafeInteger(value) ? LONG : DOUBLE;
  else if (typeof value === "bigint") type = LONG;
  else if (typeof value === "boolean") type = BOOLEAN;
  else if (value instanceof Date) type = TIMESTAMP;
  else if (value instanceof Uint8Array) type = BINARY;
  else if (value instanceof Map) {
    const before = known.kind === "map" ? known : mapOf(NULL, NULL);
    type = mapOf(all(before.key, value.keys()), all(before.value, value.values()));
  } else if (isKeyed(value)) {
    const fields = known.kind === "struct" ? known.fields : [];
    type = structOf(widenFields(fields, Object.entries(value), `${path}.`, depth + 1));
  } else if (typeof value === "object") {
    type = arrayOf(all(known.kind === "array" ? known.element : NULL, value as Iterable<unknown>));
  } else return refuse(path, `a column cannot hold a ${typeof value}`);
  if (known.kind === "null" || known.kind === type.kind) return type;
  if (isNumeric(known) && isNumeric(type)) return DOUBLE;
  return refuse(path, `it holds both ${typeName(known)} and ${typeName(type)} values`);
}

function widenFields(fields: Field[], entries: [string, unknown][], prefix: string, depth: number): Field[] {
  for (const [index, [name, value]] of entries.entries()) {
    let field = fields[index]?.name === name ? fields[index] : fields.find(other => other.name === name);
    if (!field) fields.push((field = { name, type: NULL, nullable: true }));
    field.type = widen(field.type, value, prefix + name, depth);
  }
  return fields;
}

/** The columns of records: an object's keys, `_1` and so on for an array, and `value` for anything else. */
export function inferFields(records: unknown[]): Field[] {
  if (records.length === 0) throw new HibanaError(`Cannot infer the columns of no rows. ${CURE}`);
  const fields: Field[] = [];
  for (const record of records) {
    if (Array.isArray(record))
      widenFields(
        fields,
        record.map((value, index) => [`_${index + 1}`, value]),
        "",
        0,
      );
    else widenFields(fields, isKeyed(record) ? Object.entries(record) : [["value", record]], "", 0);
  }
  if (fields.length === 0) throw new HibanaError(`Cannot infer the columns of empty rows. ${CURE}`);
  const unknown = fields.find(({ type }) => type.kind === "null");
  return unknown ? refuse(unknown.name, "it is null in every row that was looked at") : fields;
}
