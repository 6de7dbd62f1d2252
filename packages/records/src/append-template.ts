// Generates the code that checks a record against a shape and adds it to that shape's columns.
import { AnyColumn } from "./any-column.ts";
import type { ClassRegistry } from "./classes.ts";
import {
  BigIntColumn,
  BytesColumn,
  type Column,
  DoubleColumn,
  EndsColumn,
  IntColumn,
  StringColumn,
} from "./columns.ts";
import { CodeCache, compileTemplate } from "./compile.ts";
import type { Section } from "./frame.ts";
import { hasPrototype, isArray, unless, unlessFieldsAre } from "./guards.ts";
import { isPair, MAX_OPTIONS, type ObjectShape, type Shape } from "./shape.ts";

/** The columns of a frame being built, in order, and the prototypes of its classes. */
export interface Columns {
  all: Column[];
}

/** Both `append`s give about how many bytes were added, or -1 if the record does not fit, having perhaps added a part. */
export interface Appender {
  shape: Shape;
  shapeBytes: Buffer;
  createColumns(classes: ClassRegistry): Columns;
  append(columns: Columns, record: unknown): number;
  appendPair(columns: Columns, key: unknown, value: unknown): number;
}

/** An optional column holds its item's row, or one of these. */
export const NULL_ROW = -1;
export const UNDEFINED_ROW = -2;

/** For each value, its row in the item's columns. */
class OptionalColumn extends IntColumn {
  #present = 0;

  pushPresent(): void {
    this.push(this.#present++);
  }

  override clear(): void {
    super.clear();
    this.#present = 0;
  }
}

/** For each value, its option and its row in that option's columns. */
class ChoiceColumn implements Column {
  readonly #picks = new IntColumn();
  readonly #options: { appender: Appender; columns: Columns; rows: number }[];

  constructor(classes: ClassRegistry, shapes: Shape[]) {
    this.#options = shapes
      .map(appenderFor)
      .map(appender => ({ appender, columns: appender.createColumns(classes), rows: 0 }));
  }

  /** An option adds nothing of an object that has another class or other fields. */
  push(value: unknown): number {
    for (let index = 0; index < this.#options.length; index++) {
      const option = this.#options[index];
      const bytes = option.appender.append(option.columns, value);
      if (bytes < 0) continue;
      this.#picks.push(option.rows++ * MAX_OPTIONS + index);
      return bytes + 4;
    }
    return -1;
  }

  collect(sections: Section[]): void {
    this.#picks.collect(sections);
    for (const { columns } of this.#options) for (const column of columns.all) column.collect(sections);
  }

  clear(): void {
    this.#picks.clear();
    for (const option of this.#options) {
      option.rows = 0;
      for (const column of option.columns.all) column.clear();
    }
  }
}

const HELPERS = {
  AnyColumn,
  BigIntColumn,
  BytesColumn,
  ChoiceColumn,
  DoubleColumn,
  EndsColumn,
  IntColumn,
  OptionalColumn,
  StringColumn,
};

class AppendTemplate {
  /** The fields of the `Columns` object, as `[name, initial value]`. */
  readonly fields: [string, string][] = [];
  readonly constants: string[] = [];
  #variables = 0;

  #column(type: keyof typeof HELPERS, shapes: Shape[] = []): string {
    this.fields.push([`c${this.fields.length}`, `new ${type}(classes, ${JSON.stringify(shapes)})`]);
    return `columns.${this.fields.at(-1)![0]}`;
  }

  /** Adds what `expression` gives, evaluating it once. */
  bind(shape: Shape, expression: string): string {
    const variable = `v${this.#variables++}`;
    return `const ${variable} = ${expression};\n${this.add(shape, variable)}`;
  }

  add(shape: Shape, value: string): string {
    switch (shape.kind) {
      case "none":
        return "return -1;";
      case "int":
        return this.#leaf(
          `typeof ${value} === "number" && (${value} | 0) === ${value} && !Object.is(${value}, -0)`,
          `${this.#column("IntColumn")}.push(${value})`,
          "4",
        );
      case "double":
        return this.#leaf(`typeof ${value} === "number"`, `${this.#column("DoubleColumn")}.push(${value})`, "8");
      case "boolean":
        return this.#leaf(`typeof ${value} === "boolean"`, `${this.#column("IntColumn")}.push(${value} ? 1 : 0)`, "4");
      case "string":
        return this.#leaf(
          `typeof ${value} === "string"`,
          `${this.#column("StringColumn")}.push(${value})`,
          `4 + ${value}.length`,
        );
      case "bigint":
        return this.#leaf(
          `typeof ${value} === "bigint" && BigInt.asIntN(64, ${value}) === ${value}`,
          `${this.#column("BigIntColumn")}.push(${value})`,
          "8",
        );
      case "date":
        return this.#leaf(
          hasPrototype(value, "Date.prototype"),
          `${this.#column("DoubleColumn")}.push(${value}.getTime())`,
          "8",
        );
      case "buffer":
        return this.#leaf(
          hasPrototype(value, "Buffer.prototype"),
          `${this.#column("BytesColumn")}.pushBytes(${value})`,
          `4 + ${value}.length`,
        );
      case "any":
        return `bytes += ${this.#column("AnyColumn")}.push(${value});`;
      case "choice":
        return `{ const added = ${this.#column("ChoiceColumn", shape.options)}.push(${value});
          ${unless("added >= 0")} bytes += added; }`;
      case "optional":
        return this.#optional(shape.item, value);
      case "list":
        return this.#list(shape.item, value);
      case "set":
        return this.#set(shape.item, value);
      case "tuple":
        return [
          unless(`${isArray(value)} && ${value}.length === ${shape.items.length}`),
          ...shape.items.map((item, i) => this.bind(item, `${value}[${i}]`)),
        ].join("\n");
      case "object":
        return this.#object(shape, value);
    }
  }

  #leaf(guard: string, push: string, bytes: string): string {
    return `${unless(guard)}\n${push}; bytes += ${bytes};`;
  }

  #optional(item: Shape, value: string): string {
    const rows = this.#column("OptionalColumn");
    return `bytes += 4;
      if (${value} === null) ${rows}.push(${NULL_ROW});
      else if (${value} === undefined) ${rows}.push(${UNDEFINED_ROW});
      else { ${rows}.pushPresent();\n${this.add(item, value)} }`;
  }

  #list(item: Shape, value: string): string {
    const index = `i${this.#variables++}`;
    return `${unless(isArray(value))}
      ${this.#column("EndsColumn")}.add(${value}.length); bytes += 4;
      for (let ${index} = 0; ${index} < ${value}.length; ${index}++) { ${this.bind(item, `${value}[${index}]`)} }`;
  }

  #set(item: Shape, value: string): string {
    const member = `v${this.#variables++}`;
    return `${unless(hasPrototype(value, "Set.prototype"))}
      ${this.#column("EndsColumn")}.add(${value}.size); bytes += 4;
      for (const ${member} of ${value}) { ${this.add(item, member)} }`;
  }

  #object({ names, items, classId }: ObjectShape, value: string): string {
    let prototype = "Object.prototype";
    if (classId !== undefined) {
      this.fields.push([`p${this.fields.length}`, `classes.prototypeOf(${JSON.stringify(classId)})`]);
      prototype = `columns.${this.fields.at(-1)![0]}`;
    }
    const expected = `names${this.constants.length}`;
    this.constants.push(`const ${expected} = ${JSON.stringify(names)};`);
    return `${unless(hasPrototype(value, prototype))}
      ${unlessFieldsAre(value, expected)}
      ${items.map((item, i) => this.bind(item, `${value}[${JSON.stringify(names[i])}]`)).join("\n")}`;
  }
}

const appendFunction = (name: string, parameters: string, body: string): string =>
  `function ${name}(columns, ${parameters}) {\nlet bytes = 0;\n${body}\nreturn bytes;\n}`;

function appendSource(shape: Shape): string {
  const template = new AppendTemplate();
  const functions = isPair(shape)
    ? `${appendFunction("appendPair", "key, value", `${template.add(shape.items[0], "key")}\n${template.add(shape.items[1], "value")}`)}
       const append = (columns, pair) => ${isArray("pair")} && pair.length === 2 ? appendPair(columns, pair[0], pair[1]) : -1;`
    : `${appendFunction("append", "record", template.add(shape, "record"))}
       const appendPair = (columns, key, value) => append(columns, [key, value]);`;
  const names = template.fields.map(([name]) => name);
  return `${template.constants.join("\n")}
    ${functions}
    function createColumns(classes) {
      ${template.fields.map(([name, initial]) => `const ${name} = ${initial};`).join("\n")}
      return { all: [${names.filter(name => name.startsWith("c"))}], ${names} };
    }
    return { append, appendPair, createColumns };`;
}

const appenders = new CodeCache<Appender>();

export function appenderFor(shape: Shape): Appender {
  const json = JSON.stringify(shape);
  return appenders.get(json, () => ({
    shape,
    shapeBytes: Buffer.from(json),
    ...compileTemplate<Omit<Appender, "shape" | "shapeBytes">>("encode", appendSource(shape), HELPERS),
  }));
}
