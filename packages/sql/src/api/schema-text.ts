// A schema as a tree, and as DDL.
import { type DataType, declaredTypeName, type Field, typeName } from "#schema";

function branches(type: DataType): [name: string, type: DataType, note: string][] {
  switch (type.kind) {
    case "struct":
      return type.fields.map(field => [field.name, field.type, ` (nullable = ${field.nullable})`]);
    case "array":
      return [["element", type.element, ` (containsNull = ${type.containsNull})`]];
    case "map":
      return [
        ["key", type.key, ""],
        ["value", type.value, ` (valueContainsNull = ${type.valueContainsNull})`],
      ];
    default:
      return [];
  }
}

export function treeLines(whole: DataType, margin: string, levels: number): string[] {
  if (levels === 0) return [];
  return branches(whole).flatMap(([name, type, note]) => {
    const shown = ["decimal", "interval", "null"].includes(type.kind) ? typeName(type) : type.kind;
    return [`${margin}-- ${name}: ${shown}${note}`, ...treeLines(type, `${margin}    |`, levels - 1)];
  });
}

function typeDdl(type: DataType): string {
  if (type.kind === "array") return `ARRAY<${typeDdl(type.element)}>`;
  if (type.kind === "map") return `MAP<${typeDdl(type.key)}, ${typeDdl(type.value)}>`;
  if (type.kind === "struct") return `STRUCT<${type.fields.map(field => fieldDdl(field, ": ")).join(", ")}>`;
  return declaredTypeName(type).toUpperCase();
}

export function fieldDdl({ name, type, nullable, metadata }: Field, separator: string): string {
  const quoted = /^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
  const comment =
    typeof metadata?.comment === "string" ? ` COMMENT '${metadata.comment.replace(/['\\]/g, "\\$&")}'` : "";
  return `${quoted}${separator}${typeDdl(type)}${nullable ? "" : " NOT NULL"}${comment}`;
}
