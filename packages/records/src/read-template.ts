// Generates the code that makes a record from one row of a shape's columns.

import { AnyReader } from "./any-reader.ts";
import { NULL_ROW } from "./append-template.ts";
import type { ClassRegistry } from "./classes.ts";
import type { Columnar } from "./columnar.ts";
import { BytesReader, StringReader } from "./columns.ts";
import { CodeCache, compileTemplate } from "./compile.ts";
import type { Frame, SectionReader } from "./frame.ts";
import { columnarOf } from "./frame-readers.ts";
import { isPair, MAX_OPTIONS, type ObjectShape, type Shape } from "./shape.ts";

type FrameOpener = (length: number, sections: SectionReader, classes: ClassRegistry) => Frame;

/** Reads what a `ChoiceColumn` wrote. */
class ChoiceReader {
  readonly #picks: Int32Array;
  readonly #options: Frame["at"][];

  constructor(sections: SectionReader, classes: ClassRegistry, shapeJsons: string[]) {
    this.#picks = sections.array(Int32Array);
    this.#options = shapeJsons.map(json => openerFor(json)(0, sections, classes).at);
  }

  at(row: number): unknown {
    const pick = this.#picks[row];
    return this.#options[pick % MAX_OPTIONS]((pick / MAX_OPTIONS) | 0);
  }
}

class ReadTemplate {
  /** Run once for each frame. The columns among them are in the order of the frame's sections. */
  readonly declarations: string[] = [];
  readonly columns: string[] = [];

  #declare(initial: string): string {
    const name = `c${this.declarations.length}`;
    this.declarations.push(`const ${name} = ${initial};`);
    return name;
  }

  #column(initial: string): string {
    this.columns.push(this.#declare(initial));
    return this.columns.at(-1)!;
  }

  #array(type: "Int32Array" | "Float64Array" | "BigInt64Array"): string {
    return this.#column(`sections.array(${type})`);
  }

  /** An expression for the value at `row`, which is always the name of the variable. */
  read(shape: Shape): string {
    switch (shape.kind) {
      case "none":
        return "undefined";
      case "int":
        return `${this.#array("Int32Array")}[row]`;
      case "double":
        return `${this.#array("Float64Array")}[row]`;
      case "boolean":
        return `${this.#array("Int32Array")}[row] === 1`;
      case "bigint":
        return `${this.#array("BigInt64Array")}[row]`;
      case "date":
        return `new Date(${this.#array("Float64Array")}[row])`;
      case "string":
        return `${this.#column("new StringReader(sections)")}.at(row)`;
      case "buffer":
        return `${this.#column("new BytesReader(sections)")}.at(row)`;
      case "any":
        return `${this.#column("new AnyReader(sections, classes)")}.at(row)`;
      case "choice": {
        const options = JSON.stringify(shape.options.map(option => JSON.stringify(option)));
        return `${this.#column(`new ChoiceReader(sections, classes, ${options})`)}.at(row)`;
      }
      case "optional": {
        const rows = this.#array("Int32Array");
        const item = this.#declare(
          `row => row >= 0 ? (${this.read(shape.item)}) : row === ${NULL_ROW} ? null : undefined`,
        );
        return `${item}(${rows}[row])`;
      }
      case "list":
        return this.#collection(shape.item, "new Array(end - start)", item => `items[row - start] = ${item}`);
      case "set":
        return this.#collection(shape.item, "new Set()", item => `items.add(${item})`);
      case "tuple":
        return `[${shape.items.map(item => this.read(item)).join(", ")}]`;
      case "object":
        return this.#object(shape);
    }
  }

  #collection(item: Shape, empty: string, add: (item: string) => string): string {
    const ends = this.#array("Int32Array");
    const build = this.#declare(`(start, end) => {
      const items = ${empty};
      for (let row = start; row < end; row++) ${add(this.read(item))};
      return items;
    }`);
    return `${build}(${ends}[row], ${ends}[row + 1])`;
  }

  #object({ names, items, classId }: ObjectShape): string {
    const fields = items.map((item, i) => [JSON.stringify(String(names[i])), this.read(item)]);
    if (classId === undefined) return `({ ${fields.map(([name, value]) => `${name}: ${value}`).join(", ")} })`;
    const prototype = this.#declare(`classes.prototypeOf(${JSON.stringify(String(classId))})`);
    const build = this.#declare(`row => {
      const instance = new ${this.#declare(`blankClass(${prototype})`)}();
      ${fields.map(([name, value]) => `instance[${name}] = ${value};`).join("\n")}
      return instance;
    }`);
    return `${build}(row)`;
  }
}

const blankClasses = new WeakMap<object, () => void>();

/** Makes instances without running their constructor, as `Object.create` does, but as fast as `new`. */
export function blankClass(prototype: object): () => void {
  let Blank = blankClasses.get(prototype);
  if (!Blank) {
    Blank = function Blank(): void {};
    Blank.prototype = prototype;
    blankClasses.set(prototype, Blank);
  }
  return Blank;
}

function readSource(shape: Shape): string {
  const template = new ReadTemplate();
  const accessors = isPair(shape)
    ? `const key = row => ${template.read(shape.items[0])};
       const value = row => ${template.read(shape.items[1])};
       const at = row => [key(row), value(row)];`
    : `const at = row => ${template.read(shape)}, key = undefined, value = undefined;`;
  const frame = `{ length, layout, at, key, value, columnar, stored: { shape, columns: [${template.columns}] } }`;
  return `return (length, sections, classes) => {\n${template.declarations.join("\n")}\n${accessors}\nreturn ${frame};\n};`;
}

function columnar(this: Frame): Columnar {
  return columnarOf(this.stored!);
}

let layouts = 0;
const openers = new CodeCache<FrameOpener>();

export function openerFor(shapeJson: string): FrameOpener {
  return openers.get(shapeJson, () => {
    const shape: Shape = JSON.parse(shapeJson);
    const helpers = {
      AnyReader,
      BytesReader,
      ChoiceReader,
      StringReader,
      blankClass,
      columnar,
      shape,
      layout: layouts++,
    };
    return compileTemplate("decode", readSource(shape), helpers);
  });
}
