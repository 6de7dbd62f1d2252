import { BINARY_TYPES, ERROR_CLASSES, Tag } from "./any-tags.ts";
import { type ClassRegistry, setField } from "./classes.ts";
import { BytesReader, StringReader } from "./columns.ts";
import { DamagedBlockError, type SectionReader } from "./frame.ts";
import { serializerNamed } from "./serializers.ts";
import { ValueMap } from "./value-map.ts";

/** Reads what an `AnyColumn` wrote. */
export class AnyReader {
  readonly #classes: ClassRegistry;
  readonly #starts: Int32Array;
  readonly #stream: Int32Array;
  readonly #doubles: Float64Array;
  readonly #strings: StringReader;
  readonly #binaries: BytesReader;
  readonly #names = new Map<number, string>();
  #seen: object[] | undefined;
  #position = 0;

  constructor(sections: SectionReader, classes: ClassRegistry) {
    this.#classes = classes;
    this.#starts = sections.array(Int32Array);
    this.#stream = sections.array(Int32Array);
    this.#doubles = sections.array(Float64Array);
    this.#strings = new StringReader(sections);
    this.#binaries = new BytesReader(sections);
  }

  at(row: number): unknown {
    this.#position = this.#starts[row];
    this.#seen = undefined;
    return this.#value();
  }

  #next(): number {
    return this.#stream[this.#position++];
  }

  /** The same string each time, so that V8 looks it up as a property name only once. */
  #name(): string {
    const row = this.#next();
    let name = this.#names.get(row);
    if (name === undefined) this.#names.set(row, (name = this.#strings.at(row)));
    return name;
  }

  #begin<T extends object>(object: T): T {
    this.#seen?.push(object);
    return object;
  }

  #value(): unknown {
    const tag = this.#next();
    switch (tag) {
      case Tag.undefined:
        return undefined;
      case Tag.null:
        return null;
      case Tag.false:
      case Tag.true:
        return tag === Tag.true;
      case Tag.int:
        return this.#next();
      case Tag.double:
        return this.#doubles[this.#next()];
      case Tag.string:
        return this.#strings.at(this.#next());
      case Tag.bigint:
        return BigInt(this.#strings.at(this.#next()));
      case Tag.array:
        return this.#array();
      case Tag.match:
        return this.#fields(this.#array());
      case Tag.object:
        return this.#plainObject();
      case Tag.dictionary:
        return this.#fields(this.#begin(Object.create(null)));
      case Tag.instance:
        return this.#instance();
      case Tag.date:
        return this.#begin(new Date(this.#value() as number));
      case Tag.regexp:
        return this.#begin(new RegExp(this.#name(), this.#name()));
      case Tag.map:
      case Tag.valueMap:
        return this.#map(tag === Tag.map ? new Map() : new ValueMap());
      case Tag.set:
        return this.#set();
      case Tag.binary:
        return this.#begin(BINARY_TYPES[this.#name()](this.#binaries.view(this.#next()).slice().buffer));
      case Tag.error:
        return this.#error();
      case Tag.serialized:
        return this.#serialized();
      case Tag.class:
        return this.#classes.prototypeOf(this.#name());
      case Tag.again:
        return this.#seen![this.#next()];
      case Tag.graph:
        this.#seen = [];
        return this.#value();
      default:
        throw new DamagedBlockError(`a value has the unknown tag ${tag}`);
    }
  }

  #array(): unknown[] {
    const array = this.#begin<unknown[]>([]);
    for (let left = this.#next(); left > 0; left--) array.push(this.#value());
    return array;
  }

  #plainObject(): object {
    const object = this.#begin<Record<string, unknown>>({});
    for (let left = this.#next(); left > 0; left--) {
      const name = this.#name();
      if (name === "__proto__") setField(object, name, this.#value());
      else object[name] = this.#value();
    }
    return object;
  }

  #fields(object: object): object {
    for (let left = this.#next(); left > 0; left--) setField(object, this.#name(), this.#value());
    return object;
  }

  #instance(): object {
    const prototype = this.#classes.prototypeOf(this.#name());
    if (this.#stream[this.#position] !== Tag.dictionary)
      return this.#fields(Object.setPrototypeOf(this.#value(), prototype));
    this.#position += 2;
    return this.#fields(this.#begin(Object.create(prototype)));
  }

  #serialized(): object {
    const { decode } = serializerNamed(this.#name());
    const number = this.#seen?.push({});
    const instance = decode(this.#value());
    if (this.#seen) this.#seen[number! - 1] = instance;
    return instance;
  }

  #map(map: Map<unknown, unknown>): object {
    this.#begin(map);
    for (let left = this.#next(); left > 0; left--) map.set(this.#value(), this.#value());
    return map;
  }

  #set(): object {
    const set = this.#begin(new Set());
    for (let left = this.#next(); left > 0; left--) set.add(this.#value());
    return set;
  }

  #error(): object {
    const error = this.#begin(Object.setPrototypeOf(new Error(), ERROR_CLASSES[this.#name()].prototype));
    delete error.stack;
    for (let left = this.#next(); left > 0; left--) {
      Object.defineProperty(error, this.#name(), { value: this.#value(), writable: true, configurable: true });
    }
    return this.#fields(error);
  }
}
