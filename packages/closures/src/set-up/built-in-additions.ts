import vm from "node:vm";
import { isOwnFile, type Script, scriptOf } from "../driver/scripts.ts";
import { isNative, isObject, ownValue } from "../reflection.ts";
import type { Change } from "./parts.ts";

/** A function that a program or a package has put on one of the language's own objects. */
export interface Addition {
  change: Change & { kind: "property" };
  /** Such as `Array.prototype.sum`. */
  label: string;
  script: Script;
}

const OWNERS = "Object Array String Number BigInt Boolean Date RegExp Map Set Promise Math JSON Reflect".split(" ");

/** Taken as hibana loads, so that a test's fake `Date` is not mistaken for the real one. */
const TARGETS: [label: string, target: object][] = OWNERS.flatMap(name => {
  const owner = Reflect.get(globalThis, name);
  const prototype = ownValue(owner, "prototype");
  return [[name, owner], ...(isObject(prototype) ? [[`${name}.prototype`, prototype]] : [])] as [string, object][];
});

const natives = new WeakSet<object>();

function isWritten(fn: unknown): fn is object {
  if (typeof fn !== "function" || natives.has(fn)) return false;
  if (isNative(fn)) natives.add(fn);
  return !natives.has(fn);
}

export function builtInAdditions(): Addition[] {
  const additions: Addition[] = [];
  for (const [label, target] of TARGETS) {
    for (const key of Reflect.ownKeys(target)) {
      const descriptor = Object.getOwnPropertyDescriptor(target, key)!;
      const fn = descriptor.value ?? descriptor.get;
      const script = key !== "constructor" && isWritten(fn) ? scriptOf(fn) : undefined;
      if (!script?.url || script.url.startsWith("node:") || isOwnFile(script.file)) continue;
      additions.push({
        change: { kind: "property", target, key, descriptor },
        label: `${label}.${String(key)}`,
        script,
      });
    }
  }
  return additions;
}

let untouched: vm.Context | undefined;

/** Whether a slot lacks it altogether. Otherwise it stands in for the language's own, and means the same. */
export function isNew({ label, change }: Addition): boolean {
  const owner = vm.runInContext(label.slice(0, -String(change.key).length - 1), (untouched ??= vm.createContext()));
  return !Object.hasOwn(owner, change.key);
}
