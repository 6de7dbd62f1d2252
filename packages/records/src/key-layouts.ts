import { mayHideState } from "./copy.ts";
import { classOf } from "./keys.ts";

/** Objects used as dictionaries have a layout each, and gain nothing from its being remembered. */
const MAX_LAYOUTS = 16;

/** The class and the fields of some object keys, in the order in which the first of them had its fields. */
export interface KeyLayout {
  id: number;
  prototype: object | null;
  names: string[];
  /** Whether an object can be made from the layout and its fields' values. */
  isWhole: boolean;
}

function hasFieldsInOrder(object: object, names: string[]): boolean {
  let count = 0;
  for (const name in object) if (name !== names[count++] || !Object.hasOwn(object, name)) return false;
  return count === names.length;
}

/** Gives equal objects the same layout, or else gives none to any of them. */
export class KeyLayouts {
  readonly all: KeyLayout[] = [];

  /** The layout that has this object's very prototype and order of fields. */
  exact(object: object): KeyLayout | undefined {
    const prototype = Object.getPrototypeOf(object);
    const { all } = this;
    for (let i = 0; i < all.length; i++) {
      if (all[i].prototype === prototype && hasFieldsInOrder(object, all[i].names)) return all[i];
    }
    return undefined;
  }

  /** For an object that is no more than its fields. */
  equivalent(object: object): KeyLayout | undefined {
    const prototype = Object.getPrototypeOf(object);
    const names = Object.keys(object);
    const known = this.all.find(
      layout =>
        layout.names.length === names.length &&
        classOf(layout.prototype) === classOf(prototype) &&
        layout.names.every(name => Object.prototype.propertyIsEnumerable.call(object, name)),
    );
    if (known || this.all.length === MAX_LAYOUTS || names.includes("constructor")) return known;
    this.all.push({ id: this.all.length, prototype, names, isWhole: !mayHideState(prototype) });
    return this.all.at(-1);
  }
}
