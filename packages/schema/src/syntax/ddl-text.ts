// Names, strings and types as Spark SQL writes them. engine-type.ts has DuckDB's spellings.
import { type DataType, declaredTypeName, type Field } from "../data-type.ts";

/** In backticks, if it needs them. */
export const sparkName = (name: string): string =>
  /^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;

export const sparkString = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

export function typeDdl(type: DataType): string {
  if (type.kind === "array") return `ARRAY<${typeDdl(type.element)}>`;
  if (type.kind === "map") return `MAP<${typeDdl(type.key)}, ${typeDdl(type.value)}>`;
  if (type.kind === "struct") return `STRUCT<${type.fields.map(field => fieldDdl(field, ": ")).join(", ")}>`;
  return declaredTypeName(type).toUpperCase();
}

export function fieldDdl({ name, type, nullable, metadata }: Field, separator: string): string {
  const comment = typeof metadata?.comment === "string" ? ` COMMENT ${sparkString(metadata.comment)}` : "";
  return `${sparkName(name)}${separator}${typeDdl(type)}${nullable ? "" : " NOT NULL"}${comment}`;
}
