// Which column of a table each field of a DataFrame goes to.

import { HibanaError } from "#base";
import { type DataType, type Field, parseType, STRING, sameName, suggest, typeName } from "#schema";
import type { Dialect, TargetColumn } from "./contract.ts";

/** A column's name and its type, up to a comma that is not within brackets. */
const DEFINITION = /\s*(?:`((?:[^`]|``)+)`|"((?:[^"]|"")+)"|([^\s,]+))\s+((?:[\w <>[\]]|\([\d, ]+\))+)(?:,|\s*$)/gy;

function sparkTypeOf(text: string): DataType | undefined {
  try {
    return parseType(text);
  } catch {
    return undefined;
  }
}

/** `option` is the one that names it. */
export function fieldNamed(fields: Field[], name: string, option: string): Field {
  const found = fields.find(field => sameName(field.name, name));
  if (found) return found;
  const names = fields.map(field => field.name);
  throw new HibanaError(`${option} names the column ${name}, which the DataFrame lacks.${suggest(name, names)}`);
}

function chosenTypes(fields: Field[], text: string): Map<Field, string> {
  const found = [...text.matchAll(DEFINITION)];
  if (found.map(([whole]) => whole).join("") !== text) {
    throw new HibanaError(
      `createTableColumnTypes must be like "name VARCHAR(64), price DECIMAL(10,2)", but is "${text}".`,
    );
  }
  return new Map(
    found.map(([, ticked, quoted, bare, type]) => {
      const name = ticked?.replaceAll("``", "`") ?? quoted?.replaceAll('""', '"') ?? bare;
      return [fieldNamed(fields, name, "createTableColumnTypes"), type.trim()];
    }),
  );
}

/** The definitions of a new table's columns. A chosen type is Spark's, or else the database's own. */
export function newColumns(dialect: Dialect, fields: Field[], columnTypes: string, keys: Field[]): string[] {
  const chosen = chosenTypes(fields, columnTypes);
  return fields.map(field => {
    const text = chosen.get(field);
    const known = text === undefined ? field.type : /char\s*\(/i.test(text) ? undefined : sparkTypeOf(text);
    const type = known?.kind === "null" ? STRING : known;
    const declared = type ? dialect.typeFor(type, keys.includes(field)) : text;
    if (declared) return `${dialect.quote(field.name)} ${declared}`;
    throw new HibanaError(
      `The column ${field.name} is ${typeName(type!)}, for which the database has no type. Make it a string first, as to_json does.`,
    );
  });
}

export function existingColumns(fields: Field[], columns: TargetColumn[], table: string): TargetColumn[] {
  const names = columns.map(({ name }) => name);
  return fields.map(({ name }) => {
    const found = columns.find(own => own.name === name) ?? columns.find(own => sameName(own.name, name));
    if (found) return found;
    throw new HibanaError(
      `The table ${table} has no column ${name}, only ${names.join(", ")}.${suggest(name, names)} Rename or drop it in ` +
        "the DataFrame, or alter the table. An overwrite keeps a table that has indexes, grants or constraints.",
    );
  });
}
