// Values that are a fixed arrangement of numbers, such as `{ count, sum }`, and so can live in a Float64Array.
import { type ClassRegistry, isPlainArray } from "./classes.ts";
import type { Reader } from "./columnar.ts";
import { CodeCache, compileTemplate } from "./compile.ts";
import { mayHideState } from "./copy.ts";
import { hasPrototype, isArray, unless, unlessFieldsAre } from "./guards.ts";
import { isBagOfFields } from "./keys.ts";
import { blankClass } from "./read-template.ts";

export type NumberTree =
  | { kind: "number" | "null" }
  | { kind: "tuple"; items: NumberTree[] }
  | { kind: "object"; names: string[]; items: NumberTree[]; classId?: string };

export const MAX_TREE_NUMBERS = 128;
const MAX_DEPTH = 4;

export const widthOf = (tree: NumberTree): number =>
  "items" in tree ? tree.items.reduce((sum, item) => sum + widthOf(item), 0) : Number(tree.kind === "number");

/** The id of a class, if an instance with these fields is nothing but them, and so can be made again from its numbers. */
export function treeClassId(prototype: object | null, names: string[], classes: ClassRegistry): string | undefined {
  if (!prototype || mayHideState(prototype) || !isBagOfFields(Object.create(prototype))) return undefined;
  if (["then", ...names].some(name => name in prototype)) return undefined;
  try {
    const id = classes.idOf(prototype);
    return classes.prototypeOf(id) === prototype ? id : undefined;
  } catch {
    // Its instances cannot travel, which is for whatever sends one to say.
    return undefined;
  }
}

export function numberTreeOf(value: unknown, classes: ClassRegistry, depth = 0): NumberTree | undefined {
  if (typeof value === "number" || value === null) return { kind: value === null ? "null" : "number" };
  if (typeof value !== "object" || depth === MAX_DEPTH) return undefined;
  const isTuple = Array.isArray(value);
  if (isTuple ? !isPlainArray(value) || value.length > MAX_TREE_NUMBERS : !isBagOfFields(value)) return undefined;
  const [names, prototype] = [Object.keys(value), Object.getPrototypeOf(value)];
  const isInstance = !isTuple && prototype !== Object.prototype;
  const classId = isInstance ? treeClassId(prototype, names, classes) : undefined;
  if (isInstance && classId === undefined) return undefined;
  const items = (isTuple ? Array.from(value) : Object.values(value)).map(
    item => numberTreeOf(item, classes, depth + 1)!,
  );
  if (items.includes(undefined!) || names.includes("__proto__")) return undefined;
  const tree: NumberTree = isTuple ? { kind: "tuple", items } : { kind: "object", names, items, classId };
  return widthOf(tree) <= MAX_TREE_NUMBERS ? tree : undefined;
}

/** The same tree with something else for each leaf. `index` counts the numbers in order. */
export function mapTree<T>(
  tree: NumberTree,
  leaf: (index: number | null) => T,
  branch: (tree: NumberTree & { kind: "tuple" | "object" }, items: T[], index: number) => T,
): T {
  let [numbers, branches] = [0, 0];
  const visit = (part: NumberTree): T =>
    "items" in part ? branch(part, part.items.map(visit), branches++) : leaf(part.kind === "null" ? null : numbers++);
  return visit(tree);
}

/** Reads rows of such values from the array that stands at `at` in a compiled loop's data. */
export function treeReader(tree: NumberTree, at: number): Reader {
  const width = widthOf(tree);
  const leaf = (offset: number | null): Reader =>
    offset === null ? { kind: "null" } : { kind: "strided", at, width, offset };
  return mapTree(tree, leaf, (part, items) => ({ ...part, items }));
}

export interface TreeCodec {
  /** Gives -1, having perhaps written a part, if the value has another arrangement. */
  pack(value: unknown, numbers: Float64Array, at: number): number;
  unpack(numbers: Float64Array, at: number): unknown;
}

function codecSource(tree: NumberTree): string {
  const constants: string[] = [];
  const classIds: string[] = [];
  const classAt = (id: string): number => (classIds.includes(id) ? classIds.indexOf(id) : classIds.push(id) - 1);
  let [numbers, variables] = [0, 0];
  const pack = (part: NumberTree, expression: string): string => {
    const value = `v${variables++}`;
    const bound = `const ${value} = ${expression};`;
    if (part.kind === "tuple") {
      const items = part.items.map((item, i) => pack(item, `${value}[${i}]`));
      return [bound, unless(`${isArray(value)} && ${value}.length === ${items.length}`), ...items].join("\n");
    }
    if (part.kind === "object") {
      constants.push(`const names_${value} = ${JSON.stringify(part.names)};`);
      const items = part.items.map((item, i) => pack(item, `${value}[${JSON.stringify(part.names[i])}]`));
      return [
        bound,
        unless(
          hasPrototype(value, part.classId === undefined ? "Object.prototype" : `prototype${classAt(part.classId)}`),
        ),
        unlessFieldsAre(value, `names_${value}`),
        ...items,
      ].join("\n");
    }
    if (part.kind === "null") return `${bound} ${unless(`${value} === null`)}`;
    return `${bound} ${unless(`typeof ${value} === "number"`)} numbers[at + ${numbers++}] = ${value};`;
  };
  const packing = pack(tree, "value");
  const made = mapTree(
    tree,
    index => (index === null ? "null" : `numbers[at + ${index}]`),
    (part, items) => {
      if (part.kind === "tuple") return `[${items}]`;
      const names = part.names.map(name => JSON.stringify(name));
      if (part.classId === undefined) return `{ ${items.map((item, i) => `${names[i]}: ${item}`)} }`;
      const assignments = items.map((item, i) => `instance[${names[i]}] = ${item}; `).join("");
      return `(instance => { ${assignments}return instance; })(new Blank${classAt(part.classId)}())`;
    },
  );
  const lookUps = classIds.map(
    (id, i) =>
      `const prototype${i} = classes.prototypeOf(${JSON.stringify(id)}), Blank${i} = blankClass(prototype${i});`,
  );
  return `${constants.join("\n")}
    return classes => {
      ${lookUps.join("\n")}
      return { pack(value, numbers, at) {\n${packing}\nreturn 0;\n}, unpack: (numbers, at) => (${made}) };
    };`;
}

const codecs = new CodeCache<(classes: ClassRegistry) => TreeCodec>();

export const codecOf = (tree: NumberTree, classes: ClassRegistry): TreeCodec =>
  codecs.get(JSON.stringify(tree), () => compileTemplate("numbers", codecSource(tree), { blankClass }))(classes);
