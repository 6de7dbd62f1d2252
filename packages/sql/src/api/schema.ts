import { badArgument } from "#driver";
import { type DataType, type Field, parseSchema, structOf, typeName } from "#schema";

export interface StructField {
  name: string;
  /** As DDL writes it, such as `array<bigint>`. */
  dataType: string;
  nullable: boolean;
}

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

function treeLines(whole: DataType, margin: string, levels: number): string[] {
  if (levels === 0) return [];
  return branches(whole).flatMap(([name, type, note]) => {
    const shown = ["decimal", "interval", "null"].includes(type.kind) ? typeName(type) : type.kind;
    return [`${margin}-- ${name}: ${shown}${note}`, ...treeLines(type, `${margin}    |`, levels - 1)];
  });
}

/**
 * The columns of a DataFrame. It can be given wherever a schema is wanted.
 * @example spark.createDataFrame([], await df.schema())
 */
export class StructType {
  readonly fields: StructField[];
  readonly names: string[];
  readonly #fields: Field[];

  /** @internal */
  constructor(fields: Field[]) {
    this.#fields = fields;
    this.fields = fields.map(({ name, type, nullable }) => ({ name, dataType: typeName(type), nullable }));
    this.names = fields.map(({ name }) => name);
  }

  /** @internal The fields of a schema that was given to `method`. */
  static fieldsOf(method: string, schema: string | StructType): Field[] {
    if (schema instanceof StructType) return schema.#fields;
    if (typeof schema === "string") return parseSchema(schema);
    throw badArgument(`${method}'s schema`, 'DDL such as "id int, name string"', schema);
  }

  /**
   * The schema as one type.
   * @example schema.simpleString() // "struct<id:int,name:string>"
   */
  simpleString(): string {
    return typeName(structOf(this.#fields));
  }

  /**
   * What `printSchema` prints, down to `levels` of nesting.
   * @example console.log(schema.treeString());
   */
  treeString(levels: number = Number.POSITIVE_INFINITY): string {
    return `${["root", ...treeLines(structOf(this.#fields), " |", levels)].join("\n")}\n`;
  }
}
