import { CodeCache, compileTemplate } from "./compile.ts";

const makers = new CodeCache<unknown>();

/** Names are quoted as JSON. Only a computed `__proto__` makes a field, and not a prototype. */
const objectLiteral = (names: string[], valueAt: (index: number) => string): string =>
  `{ ${names.map((name, i) => `${name === "__proto__" ? '["__proto__"]' : JSON.stringify(name)}: ${valueAt(i)}`).join(", ")} }`;

const rowLiteral = (names: string[], form: "object" | "array", valueAt: (index: number) => string): string =>
  form === "object" ? objectLiteral(names, valueAt) : `[${names.map((_, index) => valueAt(index))}]`;

/** An object literal builds a row several times faster than assigning its fields. */
function compiled<T>(body: string): T {
  return makers.get(body, () => compileTemplate("rows", body, {})) as T;
}

export const rowFromValues = (names: string[]): ((values: unknown[]) => object) =>
  compiled(`return values => (${objectLiteral(names, i => `values[${i}]`)});`);

export function rowsFromColumns(
  columns: { name: string }[],
  shape: "object" | "array",
): (columns: ArrayLike<unknown>[], count: number) => unknown[] {
  const [names, valueAt] = [columns.map(column => column.name), (index: number): string => `c${index}[row]`];
  return compiled(`return ([${names.map((_, index) => `c${index}`)}], count) => {
    const rows = new Array(count);
    for (let row = 0; row < count; row++) {
      rows[row] = ${rowLiteral(names, shape, valueAt)};
    }
    return rows;
  };`);
}

/** `access` gives what follows a column in the expression for its value at `row`. */
export function rowFromColumns(
  names: string[],
  shape: "object" | "array",
  access: (index: number) => string,
): (columns: unknown[]) => (row: number) => unknown {
  const row = rowLiteral(names, shape, index => `c${index}${access(index)}`);
  return compiled(`return ([${names.map((_, index) => `c${index}`)}]) => row => (${row});`);
}

/**
 * Gives a function that copies a row's fields into `values` and gives true, unless the row has another field.
 * A field that the row only inherits, such as `constructor`, is undefined.
 */
export const valuesFromRow = (names: string[]): ((row: object, values: unknown[]) => boolean) =>
  fieldTaker(names, "values", (value, i) => `values[${i}] = ${value};`);

export type ColumnFiller = (
  row: object,
  columns: unknown[][],
  at: number,
  keep: (value: unknown) => unknown,
) => boolean;

/** The same, into the place `at` of each column. Strings and objects pass through `keep`. */
export const columnsFromRow = (names: string[], findsOthers: boolean): ColumnFiller =>
  fieldTaker(
    names,
    "columns, at, keep",
    (value, i) => `{ const value = ${value};
      if (typeof value === "number" || typeof value === "boolean") columns[${i}][at] = value;
      else columns[${i}][at] = keep(value); }`,
    findsOthers,
  );

const fieldTaker = <T>(
  names: string[],
  parameters: string,
  store: (value: string, index: number) => string,
  findsOthers = true,
): T =>
  compiled(`const names = ${JSON.stringify(names)}, known = new Set(names);
  return (row, ${parameters}) => {
    ${names.map((name, i) => store(fieldOf("row", name), i)).join("\n    ")}
    let index = 0;
    ${findsOthers ? "for (const name in row) if (name !== names[index++] && !known.has(name)) return false;" : ""}
    return true;
  };`);

function fieldOf(row: string, name: string): string {
  const key = JSON.stringify(name);
  return name in Object.prototype ? `Object.hasOwn(${row}, ${key}) ? ${row}[${key}] : undefined` : `${row}[${key}]`;
}

/** Whether a record is a row with named fields. */
export const isRow = (record: unknown): record is Record<string, unknown> =>
  typeof record === "object" &&
  record !== null &&
  (record.constructor === Object || Object.prototype.toString.call(record) === "[object Object]");
