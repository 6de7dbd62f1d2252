import { types } from "node:util";
import { HibanaError, remembered } from "#base";
import { evaluateInside, leave } from "../driver/inside.ts";
import { releaseHandles, setPrivateField } from "../driver/inspector.ts";
import { bytesOf, type Change, itemsOf, takeStep } from "./parts.ts";
import { SET_UP_CURE } from "./view.ts";

type Setter = (value: unknown) => void;

function refuse(name: string): never {
  throw new HibanaError(`A package's ${name} cannot be set in a task as it is on the driver. ${SET_UP_CURE}`);
}

/** The change that would bring back what is there now. */
function inverseOf(change: Change): Change {
  const { target } = change;
  switch (change.kind) {
    case "property":
      return { ...change, descriptor: Object.getOwnPropertyDescriptor(target, change.key) };
    case "prototype":
      return { ...change, value: Object.getPrototypeOf(target) };
    case "items":
      return { ...change, value: itemsOf(target)! };
    case "bytes":
      return { ...change, value: bytesOf(target as Uint8Array).slice() };
    case "variable":
      return { ...change, value: takeStep(target, `$${change.name}`) };
  }
}

function replaceItems(collection: object, items: unknown[]): void {
  if (types.isSet(collection)) {
    Set.prototype.clear.call(collection);
    for (const item of items) Set.prototype.add.call(collection, item);
    return;
  }
  Map.prototype.clear.call(collection);
  for (let at = 0; at < items.length; at += 2) Map.prototype.set.call(collection, items[at], items[at + 1]);
}

/** The changes that a slot has made to its packages, so that they are as the driver's were at some action. */
export class PackageState {
  readonly #setters = new WeakMap<object, Map<string, Setter>>();
  #undo: Change[] = [];

  apply(changes: Change[]): void {
    try {
      for (const change of changes) if (change.kind === "variable") this.#setterOf(change);
      this.#undo = changes.map(inverseOf);
    } finally {
      leave();
      releaseHandles();
    }
    const failed = changes.find(change => !this.#make(change));
    if (failed?.kind === "property") {
      this.undo();
      refuse(String(failed.key));
    }
  }

  /** Leaves the packages as they were before `apply`. */
  undo(): void {
    for (const change of this.#undo.splice(0)) this.#make(change);
  }

  #setterOf({ target, name }: Change & { kind: "variable" }): Setter {
    return remembered(
      remembered(this.#setters, target, () => new Map()),
      name,
      () => {
        if (name.startsWith("#")) return value => setPrivateField(target, name, value) || refuse(name);
        const setter = evaluateInside(target, `${name}$ => { ${name} = ${name}$; }`);
        return setter ? (setter.value as Setter) : refuse(name);
      },
    );
  }

  #make(change: Change): boolean {
    const { target } = change;
    if (change.kind === "property") {
      const { key, descriptor } = change;
      if (!descriptor) return Reflect.deleteProperty(target, key);
      // It stays configurable if it can, so that it can be taken back.
      const configurable = Object.getOwnPropertyDescriptor(target, key)?.configurable ?? true;
      // One that is fixed in both processes is what a lazy getter has left in each.
      return Reflect.defineProperty(target, key, { ...descriptor, configurable }) || !descriptor.configurable;
    }
    if (change.kind === "prototype") Object.setPrototypeOf(target, change.value);
    else if (change.kind === "items") replaceItems(target, change.value);
    else if (change.kind === "bytes") bytesOf(target as Uint8Array).set(change.value);
    else this.#setterOf(change)(change.value);
    return true;
  }
}
