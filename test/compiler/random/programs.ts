import type { Dice } from "./dice.ts";
import { CAPTURED, ITEM_TYPES, VALUE_TYPES } from "./grammar.ts";
import { Writer } from "./writer.ts";

export interface RandomProgram {
  /** The type of its input. */
  source: string;
  kinds: string[];
  /** The body of a function of `task`, `broadcast` and the classes. It gives the steps' `functions`, and what they have `captured`. */
  text: string;
}

const SOURCES = [
  ...VALUE_TYPES,
  ..."line line line line line line json json json point point o o i:o s:o[] o:s".split(" "),
];

/** Loops over shared numbers, of the kind that becomes a SIMD kernel. */
function numericLoops(dice: Dice) {
  const term = (depth: number): string => {
    if (depth === 0) return dice.pick(["p[j]", "p[j]", "p[0]", "centre[j]", "centre[j]", "FACTOR", "sum", "k", "0.1"]);
    const [a, b] = [term(depth - 1), term(dice.below(depth))];
    return dice.pick([
      `(${a} + ${b})`,
      `(${a} - ${b})`,
      `(${a} * ${b})`,
      `(${a} / ${b})`,
      `Math.abs(${a})`,
      `Math.sqrt(${a})`,
      `(-${a})`,
    ]);
  };
  const compared = () => dice.pick(["<", "<", "<=", ">", ">=", "===", "!=="]);
  const inner = dice.pick([
    `sum += ${term(2)};`,
    `const d = p[j] - centre[j]; sum += d * d;`,
    `if (${term(1)} ${compared()} ${term(0)}) sum += ${term(1)}; else if (p[1] > 0) sum -= ${term(1)};`,
    `sum = ${term(0)} ${compared()} p[j] ? ${term(2)} : sum + 1;`,
    `if (centre[j] > 1) sum += ${term(2)}; else total *= ${term(1)};`,
  ]);
  const after = dice.pick([
    "",
    "",
    "total += sum;",
    "if (sum > 50) break;",
    "if (k === 2) continue;",
    "if (k > 2) break;",
  ]);
  return `p => { let best = ${dice.pick(["-1", "0"])}, least = ${dice.pick(["Infinity", "p[2]"])}, total = 1;
    ${dice.pick(["", "", "if (p[0] !== 2)"])} for (let k = 0; k < CENTRES.length; k++) { const centre = CENTRES[k]; let sum = 0;
      for (let j = 0; j < ${dice.pick(["p.length", "p.length", "3", "centre.length"])}; j++) { ${inner} } ${after}
      if (${dice.pick(["", "", "!"])}(sum ${compared()} least)) { least = sum; best = k; } }
    return [best, least + total]; }`;
}

/** `last` is the type that its records must have in the end. */
export function randomProgram(dice: Dice, last?: string): RandomProgram {
  const writer = new Writer(dice);
  const source = dice.pick(SOURCES);
  const steps: [kind: string, text?: string][] = [];
  let type = source;
  const add = (kind: string, given: string, result: string, next: string) => {
    steps.push([kind, writer.function([given], result, dice.pick([1, 2, 2, 3]))]);
    type = next;
  };
  if (source === "point") [steps[0], type] = [["map", numericLoops(dice)], "i:n"];
  if (source === "line" && dice.percent(50)) add("map", type, "fields", "fields");
  if (source === "json" && dice.percent(70)) [steps[0], type] = [["map", "line => JSON.parse(line)"], "parsed"];
  for (let more = dice.pick([0, 0, 0, 1, 1, 2]); more > 0; more--) {
    const [, key, value] = /^(\w+):(\w+)$/.exec(type) ?? [];
    const kind = dice.pick(
      key
        ? ["mapValues", "flatMapValues", "keys", "values", "filter"]
        : ["map", "filter", "flatMap", "flatMap", "keyBy", "effect"],
    );
    const item = dice.pick(ITEM_TYPES.slice(0, -1));
    const items = dice.pick([`${item}[]`, `${item}[]`, `*${item}`]);
    if (kind === "map") add(kind, type, ...(Array(2).fill(dice.pick(VALUE_TYPES)) as [string, string]));
    else if (kind === "filter") add(kind, type, dice.pick(["b", "b", "x"]), type);
    else if (kind === "flatMap") add(kind, type, items, item);
    else if (kind === "keyBy") /^\w+$/.test(type) && add(kind, type, item, `${item}:${type}`);
    else if (kind === "mapValues") add(kind, value, item, `${key}:${item}`);
    else if (kind === "flatMapValues") add(kind, value, items, `${key}:${item}`);
    else if (kind === "effect") steps.push(["map", "record => (TABLE[0]++, record)"]);
    else [steps[steps.length], type] = [[kind], kind === "keys" ? key : value];
  }
  if (last || steps.length === 0 || dice.percent(60))
    add("map", type, last ?? dice.pick(["several", "several", "s:n"]), "");
  // What cannot be compiled runs after the rest, and must not be able to tell.
  if (!last && dice.percent(4))
    steps.push(["map", "record => { if (record?.id < 9) record.id += 2; delete record?.none; return record; }"]);

  const functions = steps.map(([, text]) => `\n  ${text}`).join();
  const used = [functions, ...writer.helpers.values()].join();
  const captured = [...Object.entries(CAPTURED).filter(([name]) => used.includes(name)), ...writer.helpers];
  const text = `${captured.map(([name, value]) => `const ${name} = ${value};\n`).join("")}return { functions: [${functions}\n], captured: { ${captured.map(([name]) => name)} } };`;
  return { source, kinds: steps.map(([kind]) => kind), text };
}
