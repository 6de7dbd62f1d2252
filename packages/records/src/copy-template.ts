// Generates a deep copy for records of one shape. Code shared by all shapes is several times slower, and V8 makes it
// box the numbers of every array that it reads.
import type { ClassRegistry } from "./classes.ts";
import { CodeCache, compileTemplate } from "./compile.ts";
import { copyRecord } from "./copy.ts";
import { hasPrototype, isArray, unless, unlessFieldsAre } from "./guards.ts";
import { NONE, type Shape, widen } from "./shape.ts";

/** Gives -1 for a record that does not fit. */
type Copy = (record: unknown) => unknown;

const holdsObjects = (shape: Shape): boolean =>
  !["none", "int", "double", "boolean", "string", "bigint"].includes(shape.kind);

class CopyTemplate {
  readonly constants: string[] = [];
  readonly lines: string[] = [];
  #variables = 0;

  #bind(expression: string): string {
    const name = `v${this.#variables++}`;
    this.lines.push(`const ${name} = ${expression};`);
    return name;
  }

  /** Adds the statements that check what `expression` gives, and gives an expression for its copy. */
  copy(shape: Shape, expression: string): string {
    const value = this.#bind(expression);
    if (shape.kind === "tuple") {
      this.lines.push(unless(`${isArray(value)} && ${value}.length === ${shape.items.length}`));
      // An array with a hole is left to `copyRecord`, which keeps it.
      for (const i of shape.items.keys()) this.lines.push(unless(`${value}[${i}] !== undefined || ${i} in ${value}`));
      return `[${shape.items.map((item, i) => this.copy(item, `${value}[${i}]`)).join(", ")}]`;
    }
    if (shape.kind === "object" && shape.classId === undefined) {
      const names = `names${this.constants.length}`;
      this.constants.push(`const ${names} = ${JSON.stringify(shape.names)};`);
      this.lines.push(unless(hasPrototype(value, "Object.prototype")), unlessFieldsAre(value, names));
      const quoted = shape.names.map(name => JSON.stringify(name));
      return `{ ${quoted.map((name, i) => `${name}: ${this.copy(shape.items[i], `${value}[${name}]`)}`).join(", ")} }`;
    }
    if (shape.kind === "list" && !holdsObjects(shape.item)) {
      this.lines.push(
        unless(isArray(value)),
        `for (let i = 0; i < ${value}.length; i++) ${unless(`typeof ${value}[i] !== "object"`)}`,
      );
      return `${value}.slice()`;
    }
    if (holdsObjects(shape)) return `copyRecord(${value})`;
    this.lines.push(unless(`typeof ${value} !== "object"`));
    return value;
  }
}

function copySource(shape: Shape): string {
  const template = new CopyTemplate();
  const result = template.copy(shape, "record");
  return `${template.constants.join("\n")}\nreturn record => {\n${template.lines.join("\n")}\nreturn ${result};\n};`;
}

const copies = new CodeCache<Copy>();

/** Instances are copied by `copyRecord`, so their classes need no names. */
const UNNAMED: ClassRegistry = { idOf: () => "", prototypeOf: () => Object.prototype };

/** Does what `copyRecord` does, for a run of objects that are mostly alike. */
export class Copier {
  /** Called directly by generated loops, so that V8 sees one function at each call and inlines it. */
  tryCopy: Copy = () => -1;
  #shape = NONE;

  /** For a record that `tryCopy` has refused. */
  adaptAndCopy(record: object | null): unknown {
    this.#shape = widen(this.#shape, record, UNNAMED);
    this.tryCopy = copies.get(JSON.stringify(this.#shape), () =>
      compileTemplate("copy", copySource(this.#shape), { copyRecord }),
    );
    const copy = this.tryCopy(record);
    return copy === -1 ? copyRecord(record) : copy;
  }
}
