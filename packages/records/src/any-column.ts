import { types } from "node:util";
import { describeRecord, HibanaError } from "#base";
import { ERROR_CLASSES, Tag } from "./any-tags.ts";
import {
  type ClassRegistry,
  isConstructorField,
  isFakeDate,
  isMatch,
  isPlainPrototype,
  isTypedSubclass,
  namedFieldsOf,
} from "./classes.ts";
import { BytesColumn, type Column, DoubleColumn, IntColumn, StringColumn } from "./columns.ts";
import { NOT_A_TREE, TREE_DEPTH } from "./copy.ts";
import type { Section } from "./frame.ts";
import { bytesOf, isBagOfFields } from "./keys.ts";
import { type Serializer, serialized, serializerOf } from "./serializers.ts";
import { isInt } from "./shape.ts";
import { ValueMap } from "./value-map.ts";

const MAX_DEPTH = 1000;
const UNFINISHED = -1;

function notARecord(what: string, value: unknown, cure: string): HibanaError {
  return new HibanaError(`A record holds ${what}, which cannot be stored or sent: ${describeRecord(value)}. ${cure}`);
}

/** Whether a prototype is that of the built-in class of this name, in any realm, and not a subclass's. */
function isBuiltIn(prototype: object, name: string): boolean {
  return prototype.constructor.name === name && isPlainPrototype(Object.getPrototypeOf(prototype));
}

/** Values of any kind, written tag by tag. */
export class AnyColumn implements Column {
  readonly #classes: ClassRegistry;
  readonly #starts = new IntColumn();
  readonly #stream = new IntColumn();
  readonly #doubles = new DoubleColumn();
  readonly #strings = new StringColumn();
  readonly #binaries = new BytesColumn();
  readonly #nameRows = new Map<string, number>();
  /** The objects of the present record, numbered, once it has proved not to be a tree. */
  #seen: Map<object, number> | undefined;
  #payloadBytes = 0;

  constructor(classes: ClassRegistry) {
    this.#classes = classes;
  }

  /** Gives about how many bytes the value took. */
  push(value: unknown): number {
    const start = this.#stream.length;
    this.#starts.push(start);
    this.#payloadBytes = 0;
    try {
      this.#value(value, 0);
    } catch (thrown) {
      if (thrown !== NOT_A_TREE) throw thrown;
      this.#stream.length = start;
      this.#stream.push(Tag.graph);
      this.#seen = new Map();
      this.#value(value, 0);
      this.#seen = undefined;
    }
    return 4 * (this.#stream.length - start) + this.#payloadBytes;
  }

  #tagged(tag: number, payload: number): void {
    this.#stream.push(tag);
    this.#stream.push(payload);
  }

  #text(text: string): number {
    this.#payloadBytes += text.length + 4;
    this.#strings.push(text);
    return this.#strings.length - 1;
  }

  /** Text that is likely to come again is stored once for each frame. */
  #name(name: string): number {
    let row = this.#nameRows.get(name);
    if (row === undefined) this.#nameRows.set(name, (row = this.#text(name)));
    return row;
  }

  #value(value: unknown, depth: number): void {
    if (typeof value === "string") this.#tagged(Tag.string, this.#text(value));
    else if (typeof value === "number") this.#number(value);
    else if (value === null) this.#stream.push(Tag.null);
    else if (typeof value === "object") this.#object(value, depth + 1);
    else if (typeof value === "boolean") this.#stream.push(value ? Tag.true : Tag.false);
    else if (value === undefined) this.#stream.push(Tag.undefined);
    else if (typeof value === "bigint") this.#tagged(Tag.bigint, this.#text(String(value)));
    else throw notARecord(`a ${typeof value}`, value, "Keep only data in records; methods belong on a class.");
  }

  #number(value: number): void {
    if (isInt(value)) {
      this.#tagged(Tag.int, value);
    } else {
      this.#tagged(Tag.double, this.#doubles.length);
      this.#doubles.push(value);
      this.#payloadBytes += 8;
    }
  }

  #object(value: object, depth: number): void {
    if (this.#seen) {
      const earlier = this.#seen.get(value);
      if (earlier === UNFINISHED)
        throw notARecord("an instance whose encoding contains it", value, "Leave the cycle out in its serializer.");
      if (earlier !== undefined) return this.#tagged(Tag.again, earlier);
      if (depth > MAX_DEPTH)
        throw notARecord(`a value nested over ${MAX_DEPTH} deep`, value, "Flatten it into an array.");
      this.#seen.set(value, this.#seen.size);
    } else if (depth > TREE_DEPTH) {
      throw NOT_A_TREE;
    }
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Array.prototype) return this.#array(value as unknown[], depth);
    if (prototype === null || isPlainPrototype(prototype)) {
      this.#stream.push(prototype ? Tag.object : Tag.dictionary);
      return this.#fields(value, Object.keys(value), depth);
    }
    if (isBagOfFields(value)) {
      this.#tagged(Tag.instance, this.#name(this.#classes.idOf(prototype)));
      this.#tagged(Tag.dictionary, 0);
      return this.#fields(value, Object.keys(value), depth);
    }
    const serializer = serializerOf(prototype);
    if (serializer) this.#serialized(value, serializer, depth);
    else this.#withContent(value, prototype, depth);
  }

  #serialized(value: object, serializer: Serializer, depth: number): void {
    const number = this.#seen?.get(value);
    // The reader has no instance until it has read all that was encoded.
    this.#seen?.set(value, UNFINISHED);
    this.#tagged(Tag.serialized, this.#name(serializer.id));
    this.#value(serialized(serializer, value), depth);
    this.#seen?.set(value, number!);
  }

  /** A built-in object with content besides its fields, or an instance of a subclass of one. */
  #withContent(value: object, prototype: object, depth: number): void {
    if (types.isPromise(value)) {
      throw notARecord("a promise", value, "Await it inside the function that makes the record.");
    }
    if (isTypedSubclass(value)) {
      this.#tagged(Tag.instance, this.#name(this.#classes.idOf(prototype)));
      this.#binary(value);
      return this.#fields(value, namedFieldsOf(value), depth);
    }
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return this.#binary(value);
    if (types.isNativeError(value)) return this.#error(value, prototype, depth);
    const base = ["Array", "Date", "RegExp", "Map", "Set"].some(name => isBuiltIn(prototype, name));
    const subclass = !base && prototype !== ValueMap.prototype && !(types.isDate(value) && isFakeDate(value));
    if (subclass) this.#tagged(Tag.instance, this.#name(this.#classes.idOf(prototype)));
    if (Array.isArray(value)) {
      this.#items(Tag.array, value.length, value, depth);
    } else if (types.isMap(value)) {
      this.#tagged(prototype === ValueMap.prototype ? Tag.valueMap : Tag.map, value.size);
      for (const [key, item] of value) {
        this.#value(key, depth);
        this.#value(item, depth);
      }
    } else if (types.isSet(value)) {
      this.#items(Tag.set, value.size, value, depth);
    } else if (types.isDate(value)) {
      this.#stream.push(Tag.date);
      this.#number(value.getTime());
    } else {
      this.#tagged(Tag.regexp, this.#name((value as RegExp).source));
      this.#stream.push(this.#name((value as RegExp).flags));
    }
    if (subclass) this.#fields(value, Array.isArray(value) ? namedFieldsOf(value) : Object.keys(value), depth);
  }

  #array(array: unknown[], depth: number): void {
    this.#items(isMatch(array) ? Tag.match : Tag.array, array.length, array, depth);
    if (isMatch(array)) this.#fields(array, namedFieldsOf(array), depth);
  }

  #items(tag: number, count: number, items: Iterable<unknown>, depth: number): void {
    this.#tagged(tag, count);
    for (const item of items) this.#value(item, depth);
  }

  #fields(value: object, names: string[], depth: number): void {
    this.#stream.push(names.length);
    for (const name of names) {
      this.#stream.push(this.#name(name));
      const field: unknown = value[name as keyof object];
      if (isConstructorField(name, field)) this.#tagged(Tag.class, this.#name(this.#classes.idOf(field)));
      else this.#value(field, depth);
    }
  }

  #binary(value: ArrayBufferView | ArrayBufferLike): void {
    let type = "ArrayBuffer";
    if (ArrayBuffer.isView(value)) type = Buffer.isBuffer(value) ? "Buffer" : (value as DataView)[Symbol.toStringTag];
    this.#tagged(Tag.binary, this.#name(type));
    this.#stream.push(this.#binaries.length);
    this.#binaries.pushBytes(bytesOf(value));
    this.#payloadBytes += value.byteLength;
  }

  #error(error: Error, prototype: object, depth: number): void {
    const [base, baseClass] = Object.entries(ERROR_CLASSES).find(([, type]) => error instanceof type) ?? [
      "Error",
      Error,
    ];
    const classId = prototype === baseClass.prototype ? undefined : this.#errorClassId(prototype);
    if (classId !== undefined) this.#tagged(Tag.instance, this.#name(classId));
    const enumerable = Object.keys(error);
    const hidden = Object.getOwnPropertyNames(error).filter(name => !enumerable.includes(name));
    if (classId === undefined && error.name !== base && !Object.hasOwn(error, "name")) hidden.push("name");
    this.#tagged(Tag.error, this.#name(base));
    this.#fields(error, hidden, depth);
    this.#fields(error, enumerable, depth);
    if (classId !== undefined) this.#stream.push(0);
  }

  /** Node's own error classes have no id. Such an error travels as its built-in base, with its name and fields. */
  #errorClassId(prototype: object): string | undefined {
    try {
      return this.#classes.idOf(prototype);
    } catch {
      return undefined;
    }
  }

  #parts(): Column[] {
    return [this.#starts, this.#stream, this.#doubles, this.#strings, this.#binaries];
  }

  collect(sections: Section[]): void {
    for (const part of this.#parts()) part.collect(sections);
  }

  clear(): void {
    for (const part of this.#parts()) part.clear();
    this.#nameRows.clear();
  }
}
