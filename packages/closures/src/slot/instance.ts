import { isBuiltin } from "node:module";
import { promisify } from "node:util";
import { HibanaError } from "#base";
import { decodeRecords, NO_CLASSES, serializerNamed } from "#records";
import {
  CONFIGURABLE,
  type Contents,
  ENUMERABLE,
  type Factory,
  type FunctionNode,
  ORDINARY,
  type Ref,
  type ShipmentBody,
  type ShippedNode,
  WRITABLE,
} from "../format.ts";
import type { Handle } from "../markers.ts";
import { type AnyFunction, className, follow } from "../reflection.ts";
import type { Packages } from "./packages.ts";
import type { Ownership } from "./read-only.ts";
import type { ShippedCode } from "./shipped-code.ts";
import { guarded } from "./surroundings.ts";

/** A copy of a shipped function, and the means to give it its state. */
export interface Made {
  value: object;
  names?: string[];
  bind?(variables: unknown[]): void;
  assignPrivateStatics?(values: unknown[]): void;
}

/** What a slot keeps from one task to the next. */
export interface SlotState {
  classes: Map<string, Made>;
  classIds: Map<object, string>;
  packages: Packages;
  code: ShippedCode;
  revive(handle: Handle): unknown;
}

/** A shipment with everything done to it that need not be done for each task. */
export interface Prepared {
  body: ShipmentBody;
  /** By node: a value that has a name, a function's factory, or an array to copy. */
  constants: unknown[];
  /** The nodes in the order in which to fill them. */
  order: number[];
}

/** V8 turns an object into a dictionary if more fields than this are assigned by computed keys. */
const MAX_ASSIGNED_FIELDS = 12;

/** A class has these without their being shipped. */
const INNATE_KEYS: PropertyKey[] = ["length", "name", "prototype", "constructor", "arguments", "caller"];

/** One copy of a shipment's values. Each object is made empty and filled afterwards, so cycles need no care. */
export class Instance {
  readonly #slot: SlotState;
  readonly #prepared: Prepared;
  readonly #values: unknown[];
  readonly #functions: Made[] = [];

  /** The classes that it must not fill. */
  readonly #untouched: ReadonlySet<string | undefined> | undefined;

  constructor(slot: SlotState, prepared: Prepared, leavesClasses = false) {
    this.#untouched = leavesClasses ? new Set(slot.classes.keys()) : undefined;
    this.#slot = slot;
    this.#prepared = prepared;
    this.#values = new Array(prepared.body.nodes.length);
  }

  roots(): unknown[] {
    const { body, order } = this.#prepared;
    for (const index of order) {
      const node = body.nodes[index];
      if (!this.#untouched?.has((node as Contents).classId)) this.#fill(node, this.#get(index) as object, index);
    }
    return this.#all(body.roots);
  }

  restoreClasses(): void {
    const { body, order } = this.#prepared;
    for (const index of order) {
      const node = body.nodes[index];
      if ((node as Contents).classId !== undefined) this.#fill(node, this.#get(index) as object, index);
    }
  }

  ownership(): Omit<Ownership, "classes"> {
    const { nodes } = this.#prepared.body;
    const isForeign = (node: ShippedNode): boolean => "path" in node || /^(guarded|handle|serialized)$/.test(node.kind);
    return {
      shared: new Set(this.#values),
      foreign: new Set(this.#values.filter((_, index) => isForeign(nodes[index]))),
      hasAccessors: nodes.some(node => (node as Contents).properties?.some(property => property.length > 3)),
    };
  }

  #get(ref: Ref): unknown {
    const { nodes, primitives } = this.#prepared.body;
    return ref < 0 ? primitives[~ref] : (this.#values[ref] ??= this.#keptOrMade(nodes[ref], ref));
  }

  #all(refs: Ref[]): unknown[] {
    return refs.map(ref => this.#get(ref));
  }

  #keptOrMade(node: ShippedNode, index: number): unknown {
    const { classId } = node as Contents;
    if (classId === undefined) return this.#make(node, index);
    let kept = this.#slot.classes.get(classId);
    if (!kept) {
      const value = this.#make(node, index) as object;
      this.#slot.classes.set(classId, (kept = this.#functions[index] ?? { value }));
      this.#slot.classIds.set(value, classId);
    }
    if (node.kind === "function") requireSameVariables(kept, node);
    this.#functions[index] = kept;
    return kept.value;
  }

  #make(node: ShippedNode, index: number): unknown {
    const constant = this.#prepared.constants[index];
    switch (node.kind) {
      case "function":
        return (this.#functions[index] = this.#makeFunction(node, constant as Factory)).value;
      case "object":
        return node.prototype === undefined ? {} : Object.create(this.#get(node.prototype) as object | null);
      case "collection":
        return node.type === "Array" ? [] : Reflect.construct(globalThis[node.type], []);
      case "constructed":
        return Reflect.construct(follow(globalThis, node.type) as AnyFunction, node.arguments);
      case "primitives":
        return (constant as unknown[]).slice();
      case "bulk": {
        const items = decodeRecords(node.frames, {
          ...NO_CLASSES,
          prototypeOf: ref => this.#get(Number(ref)) as object,
        });
        if (node.type === "Array") return items;
        return addItems(Reflect.construct(globalThis[node.type], []), node.type, items);
      }
      case "buffer": {
        const buffer = new (node.shared ? SharedArrayBuffer : ArrayBuffer)(node.bytes.length);
        new Uint8Array(buffer).set(node.bytes);
        return buffer;
      }
      case "view": {
        const buffer = this.#get(node.buffer) as ArrayBuffer;
        if (node.type === "Buffer") return Buffer.from(buffer, node.byteOffset, node.length);
        return Reflect.construct(follow(globalThis, [node.type]) as AnyFunction, [
          buffer,
          node.byteOffset,
          node.length,
        ]);
      }
      case "bound":
        return Function.prototype.bind.call(
          this.#get(node.target) as AnyFunction,
          this.#get(node.receiver),
          ...this.#all(node.arguments),
        );
      case "promisified":
        return promisify(this.#get(node.original) as AnyFunction);
      case "prototype":
        return (this.#get(node.of) as AnyFunction).prototype;
      case "member":
        return Object.getOwnPropertyDescriptor(this.#get(node.of), this.#get(node.key) as PropertyKey)![node.part];
      case "serialized": {
        const decode = node.decode === undefined ? serializerNamed(node.id).decode : this.#get(node.decode);
        return (decode as AnyFunction)(this.#get(node.value));
      }
      case "guarded":
        return guarded(node, this.#get(node.shipped) as object);
      case "boxed":
        return Object(this.#get(node.value));
      case "cell":
        return { v: undefined };
      case "handle":
        return this.#slot.revive({ kind: node.handleKind, id: node.id, data: this.#get(node.data) });
      case "loader":
        return this.#makeLoader(node);
      case "symbol":
      case "wellKnown":
      case "builtIn":
      case "export":
        return constant;
    }
  }

  #makeFunction(node: FunctionNode, factory: Factory): Made {
    let assignPrivateStatics: Made["assignPrivateStatics"];
    const declare = (assign: Made["assignPrivateStatics"]): void => {
      assignPrivateStatics = assign;
    };
    const [bind, copy] = factory(this.#all(node.parameters), declare);
    if (!node.isMethod) return { value: copy, names: node.source.names, bind, assignPrivateStatics };
    const { value, get, set } = Object.getOwnPropertyDescriptor(copy, Reflect.ownKeys(copy)[0])!;
    return { value: value ?? get ?? set, bind };
  }

  #makeLoader({ style, targets }: Extract<ShippedNode, { kind: "loader" }>): unknown {
    const { packages } = this.#slot;
    const load = (specifier: string): unknown => {
      const target = targets.find(([name]) => name === specifier)?.[1];
      if (target && "value" in target) return this.#get(target.value);
      if (target || isBuiltin(specifier)) return packages[style](target?.specifier ?? specifier, target?.package);
      const message =
        `Cannot find module '${specifier}' in a task. A module travels only if the driver has it and the function ` +
        `names it in a literal, as in ${style}("./helpers.js").`;
      throw Object.assign(new HibanaError(message), {
        code: style === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND",
      });
    };
    return style === "require" ? load : async (specifier: unknown) => load(String(specifier));
  }

  #fill(node: ShippedNode, object: object, index: number): void {
    if (node.kind === "cell") {
      (object as { v: unknown }).v = this.#get(node.value);
      return;
    }
    if (node.kind === "function") {
      const made = this.#functions[index];
      const variables = this.#all(node.variables);
      made.bind!(variables);
      this.#slot.code.note(object, node.source, variables);
      if (node.privateStatics) made.assignPrivateStatics!(this.#all(node.privateStatics));
    }
    const { classId, items, prototype, properties, integrity } = node as Contents;
    if (items) addItems(object, (node as { type: string }).type, this.#all(items));
    if (prototype !== undefined && node.kind !== "object")
      Object.setPrototypeOf(object, this.#get(prototype) as object | null);
    if (classId !== undefined) this.#removeAdditions(node as FunctionNode, object);
    if (properties) this.#define(object, node);
    // A kept class has to take the statics of later actions.
    if (integrity && classId === undefined) (Object[integrity] as (object: object) => void)(object);
  }

  /** Removes from a kept class what earlier tasks have added. */
  #removeAdditions({ keptKeys = [], properties = [] }: FunctionNode, object: object): void {
    const wanted = [...INNATE_KEYS, ...this.#all(keptKeys), ...properties.map(([key]) => this.#get(key))];
    for (const key of Reflect.ownKeys(object)) if (!wanted.includes(key)) Reflect.deleteProperty(object, key);
  }

  #define(object: object, node: ShippedNode): void {
    const { properties, prototype, classId } = node as Contents;
    const mayAssign =
      node.kind === "object" && prototype === undefined && !classId && properties!.length <= MAX_ASSIGNED_FIELDS;
    for (const [keyRef, valueRef, flags, setterRef] of properties!) {
      const key = this.#get(keyRef) as PropertyKey;
      if (node.kind === "export" && Object.hasOwn(object, key)) continue;
      const value = this.#get(valueRef);
      if (mayAssign && flags === ORDINARY && !(key in object)) {
        (object as Record<PropertyKey, unknown>)[key] = value;
        continue;
      }
      if (setterRef !== undefined) this.#slot.code.noteAccessor(key);
      const configurable = classId === undefined ? (flags & CONFIGURABLE) !== 0 : key !== "prototype";
      const shared = { enumerable: (flags & ENUMERABLE) !== 0, configurable };
      const descriptor =
        setterRef === undefined
          ? { value, writable: (flags & WRITABLE) !== 0, ...shared }
          : { get: value as () => unknown, set: this.#get(setterRef) as () => void, ...shared };
      Reflect.defineProperty(object, key, descriptor);
    }
  }
}

function requireSameVariables({ value, names = [] }: Made, { source }: FunctionNode): void {
  const added = source.names.find(name => !names.includes(name)) ?? names.find(name => !source.names.includes(name));
  if (added === undefined) return;
  throw new HibanaError(
    `The class ${className(value)} uses the global ${added}, which was set or deleted after its first action. Set it before that.`,
  );
}

/** Called before the collection gets its own prototype, so that no method of a subclass runs. */
function addItems(collection: object, type: string, items: unknown[]): object {
  if (type === "Array") {
    for (const item of items) (collection as unknown[]).push(item);
  } else if (type.endsWith("Set")) {
    for (const item of items) (collection as Set<unknown>).add(item);
  } else {
    for (let index = 0; index < items.length; index += 2) {
      if (type !== "Object") (collection as Map<unknown, unknown>).set(items[index], items[index + 1]);
      else
        Object.defineProperty(collection, items[index] as string, {
          value: items[index + 1],
          writable: true,
          enumerable: true,
          configurable: true,
        });
    }
  }
  return collection;
}
