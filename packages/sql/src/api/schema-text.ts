// A schema as the tree that `printSchema` prints.
import { type DataType, typeName } from "#schema";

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
