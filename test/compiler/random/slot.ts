// Stands in for what a slot knows of a program that has been shipped to it.
import { compileFunction } from "node:vm";
import { textOf } from "#closures";
import { parseForSlot } from "../../../packages/closures/src/driver/parse-for-slot.ts";
import { makeReadOnly } from "../../../packages/closures/src/slot/read-only.ts";
import { ShippedCode } from "../../../packages/closures/src/slot/shipped-code.ts";
import { SlotProgram } from "../../../packages/runtime/src/compiled/slot-program.ts";
import { CLASSES } from "./grammar.ts";

export const FILENAME = "random-program.js";
export const classes = compileFunction(`${CLASSES} return { Item, Box, Tally, Meter, Gauge };`, [], {
  filename: FILENAME,
})();

export const registry = {
  idOf: (prototype: object) => prototype.constructor.name,
  prototypeOf: (id: string) => classes[id].prototype,
};

class Broadcast {
  value: unknown;
}

function broadcast(value: unknown) {
  makeReadOnly(value, { shared: new Set(), foreign: new Set(), classes: new Set(), hasAccessors: false });
  return Object.assign(new Broadcast(), { value });
}

const code = new ShippedCode();
const receiver = { code, prototypes: Object.values<any>(classes).map(type => type.prototype), ...registry };
export const program = new SlotProgram(receiver as any, value => value instanceof Broadcast);

/** Gives a function that makes a task's own copy of a program. */
export function loaded(text: string) {
  const make = compileFunction(text, ["task", "broadcast", ...Object.keys(classes)], { filename: FILENAME });
  return (task: number) => make(task, broadcast, ...Object.values(classes));
}

export function ship({ functions, extras = {}, captured = {} }: any) {
  const members = Object.entries(Object.getOwnPropertyDescriptors(captured.CONFIG ?? {}));
  for (const [name, { get }] of members) if (get) code.noteAccessor(name);
  const scope = { ...classes, ...captured };
  const methods = members.map(([, { get, value }]) => get ?? value);
  for (const fn of [...functions, ...Object.values(extras), ...Object.values(scope), ...methods]) {
    if (typeof fn !== "function" || textOf(fn).includes("[native code]")) continue;
    const text = textOf(fn);
    const names = Object.keys(scope).filter(name => scope[name] !== fn && text.includes(name));
    const source: any = { text, names, filename: FILENAME, lineOffset: 0, columnOffset: 0 };
    code.note(
      fn,
      source,
      names.map(name => scope[name]),
    );
  }
  return program.parseNew(async texts => texts.map(parseForSlot));
}
