import { aliasing } from "./aliases.ts";
import type { Dice } from "./dice.ts";
import { CAPTURED, ITEM_TYPES, VALUE_TYPES } from "./grammar.ts";
import { numericLoops } from "./numeric-loops.ts";
import { Writer } from "./writer.ts";

export interface RandomProgram {
  /** The type of its input. */
  source: string;
  kinds: string[];
  /**
   * The body of a function of `task`, `broadcast` and the classes. It gives the steps' `functions`, any `extras`, and
   * what those have `captured`.
   */
  text: string;
}

export interface Wishes {
  source?: string;
  /** The type that its records must have in the end. */
  last?: string;
  /** More functions, or other values, by name. */
  extras?(writer: Writer): Record<string, string>;
}

const SOURCES = [
  ...VALUE_TYPES,
  ..."line line line line line line line json json json json point point turns turns turns turns turns turns o o i:o s:o[] o:s".split(
    " ",
  ),
];

/** Each gives one object more than once. */
const REPEATERS = [
  "record => { const all = { id: 1, name: 'n', price: 0, sizes: [] }; return [all, all, all]; }",
  "function* (record) { const o = { id: 0, name: 'n', price: 1, sizes: [] }; for (let n = 0; n < 3 && o.id++ < 3; n++) yield o; }",
  "function* (record) { const sizes = []; for (const id of [1, 2]) yield (sizes.push(id), { id, name: '', price: 1, sizes }); }",
];

class Steps {
  readonly list: [kind: string, text?: string][] = [];
  /** Of the records that they give. */
  type: string;
  readonly #dice: Dice;
  readonly #writer: Writer;

  constructor(dice: Dice, writer: Writer, source: string) {
    this.#dice = dice;
    this.#writer = writer;
    this.type = source;
  }

  add(kind: string, text: string | undefined, next = this.type) {
    this.list.push([kind, text]);
    this.type = next;
  }

  write(kind: string, given: string, result: string, next = result) {
    this.add(kind, this.#writer.function([given], result, this.#dice.pick([1, 2, 2, 3])), next);
  }

  addAny() {
    const [dice, { type }] = [this.#dice, this];
    const [, key, value] = /^(\w+):(\w+)$/.exec(type) ?? [];
    const item = dice.pick(ITEM_TYPES.slice(0, -1));
    const items = dice.pick([`${item}[]`, `${item}[]`, `*${item}`]);
    const filter = () => this.write("filter", type, dice.pick(["b", "b", "x"]), type);
    const ofPairs = [
      () => this.write("mapValues", value, item, `${key}:${item}`),
      () => this.write("flatMapValues", value, items, `${key}:${item}`),
      () => (dice.percent(50) ? this.add("keys", undefined, key) : this.add("values", undefined, value)),
    ];
    const rare = [
      () => this.add("map", "record => (TABLE[0]++, record)"),
      ...REPEATERS.map(text => () => this.add("flatMap", text, "o")),
    ];
    const ofOthers = [
      () => this.write("map", type, dice.pick(VALUE_TYPES)),
      () => this.write("flatMap", type, items, item),
      () => this.write("flatMap", type, items, item),
      () => (/^\w+$/.test(type) ? this.write("keyBy", type, item, `${item}:${type}`) : filter()),
      () =>
        dice.pick(
          type === "o"
            ? [
                () => this.add("map", "o => (o.price += o.id, o)"),
                () => this.add("map", "o => (o.total = (o.total ?? 0) + o.id, o)"),
              ]
            : rare,
        )(),
    ];
    dice.pick([filter, ...(key ? ofPairs : ofOthers)])();
  }
}

export function randomProgram(dice: Dice, { source = dice.pick(SOURCES), last, extras }: Wishes): RandomProgram {
  const writer = new Writer(dice);
  const steps = new Steps(dice, writer, source);
  if (source === "point") steps.add("map", numericLoops(dice), "i:n");
  if (source === "turns") steps.add("map", aliasing(dice), "n[]");
  if (source === "line" && dice.percent(50)) steps.write("map", source, "fields");
  if (source === "json" && dice.percent(70)) steps.add("map", "line => JSON.parse(line)", "parsed");
  const isEnough = source === "turns" || (source === "point" && dice.percent(70));
  for (let more = isEnough ? 0 : dice.pick([0, 0, 0, 1, 1, 2]); more > 0; more--) steps.addAny();
  if (last || steps.list.length === 0 || (!isEnough && dice.percent(60)))
    steps.write("map", steps.type, last ?? dice.pick(["several", "several", "several", "s:n"]));
  // What cannot be compiled runs after the rest, and must not be able to tell.
  if (!last && dice.percent(5))
    steps.add("map", "record => { delete record?.none; if (record?.id < 9) record.id += 2; return record; }");

  const functions = `functions: [${steps.list.map(([, text]) => `\n  ${text}`)}\n]`;
  const others = `extras: {${Object.entries(extras?.(writer) ?? {}).map(([name, text]) => ` ${name}: ${text}`)} }`;
  const used = [functions, others, ...writer.helpers.values()].join();
  const captured = [...Object.entries(CAPTURED).filter(([name]) => used.includes(name)), ...writer.helpers];
  const declarations = captured.map(([name, value]) => `const ${name} = ${value};\n`).join("");
  const text = `${declarations}return { ${functions}, ${others}, captured: { ${captured.map(([name]) => name)} } };`;
  return { source, kinds: steps.list.map(([kind]) => kind), text };
}

export const KEY_TYPES = ["s", "s", "i", "i", "n", "b", "s?", "n?", "x", "tuple", "key", "o"];

/** By the type of the values and totals: zeros, and merges that can keep typed totals. */
const FOLDS: Record<string, [zeros: string[], merges: string[]]> = {
  n: [
    ["0", "-0", "1.5"],
    ["(a, b) => a + b", "Math.max", "(a, b) => (a < b ? b : a * 0.5)", "(a, b) => a * FACTOR - b"],
  ],
  "n:n": [["[0, 1]"], ["(a, b) => [a[0] + b[1], a[1] - b[0]]", "(a, b) => { a[1] += b[0]; return a; }", "(a, b) => b"]],
  sums: [
    ["{ n: 0, sum: -0 }", "{ sum: 0, n: 0 }"],
    [
      "(a, b) => ({ n: a.n + b.n, sum: a.sum + b.sum })",
      "(a, b) => { a.n++; if (b.sum > 1) a.sum /= b.sum; return a; }",
    ],
  ],
  tally: [
    ["new Tally(0, -0)", "{ n: 0, sum: 0 }"],
    ["(a, b) => a.plus(b)", "(a, b) => a.add(b)", "(a, b) => b.plus(a)", "(a, b) => ({ n: a.n + b.n, sum: b.mean })"],
  ],
  s: [["''"], ["(a, b) => (a < b ? a : b)"]],
};

/** For a program that gives pairs of `key` and `value`, and has a `merge` and a `zero` for their values. */
export function foldingWishes(dice: Dice): Wishes & { key: string; value: string } {
  const [key, value] = [dice.pick(KEY_TYPES), dice.pick(["n", "n", "n", "n:n", "sums", "sums", "tally", "tally", "s"])];
  const [zeros, merges] = FOLDS[value];
  const extras = (writer: Writer) => ({
    merge: value === "s" || dice.percent(65) ? dice.pick(merges) : writer.function([value, value], value, 2),
    zero: dice.pick(zeros),
  });
  return { key, value, last: `${key}:${value}`, extras };
}
