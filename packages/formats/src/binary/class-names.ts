// An object file holds the name of each instance's class and nothing more of it. The reading program supplies the code.
import { HibanaError, remembered } from "#base";
import type { ClassRegistry } from "#records";

/** An instance can hold its constructor in a field, so a class is named as well as its prototype. */
const nameOf = (value: object): string =>
  typeof value === "function" ? `${value.name}.constructor` : (value.constructor?.name ?? "");

const partsOf = (stored: string): [name: string, id: string] => {
  const gap = stored.indexOf("\n");
  return [stored.slice(0, gap), stored.slice(gap + 1)];
};

/** Stores a class by its name and by its id in this application, and notes each id in `used`. */
export function classesToWrite(classes: ClassRegistry, used: Set<string>): ClassRegistry {
  return {
    idOf(prototype) {
      const id = classes.idOf(prototype);
      used.add(id);
      return `${nameOf(prototype).replaceAll("\n", "")}\n${id}`;
    },
    prototypeOf: stored => classes.prototypeOf(partsOf(stored)[1]),
  };
}

function attempt<T>(find: () => T): T | undefined {
  try {
    return find();
  } catch {
    return undefined;
  }
}

/** `offered` are the classes that the user listed or that this application has saved, in that order. */
export function classesToRead(classes: ClassRegistry, offered: object[], path: string): ClassRegistry {
  const candidates = offered.flatMap(value => (typeof value === "function" ? [value.prototype, value] : value));
  const found = new Map<string, object>();
  const find = (name: string, id: string): object => {
    const named = candidates.filter(candidate => nameOf(candidate) === name);
    const match =
      candidates.find(candidate => attempt(() => classes.idOf(candidate)) === id) ??
      named[0] ??
      // A class that the task's own functions use. Other ids can name a module, which a file must not get loaded.
      (/^[\w$.]+@/.test(id) ? attempt(() => classes.prototypeOf(id)) : undefined);
    if (match) return match;
    const shown = name.replace(/\.constructor$/, "");
    throw new HibanaError(
      `${path} holds instances of the class ${shown}. Give that class: sc.objectFile(path, { classes: [${shown}] }).`,
    );
  };
  return {
    idOf: prototype => classes.idOf(prototype),
    prototypeOf: stored => remembered(found, stored, () => find(...partsOf(stored))),
  };
}
