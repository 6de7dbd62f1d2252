// A shipment is read once in a slot, which compiles its functions and finds the values that it names. Each task then
// gets an instance of its own (instance.ts), so what one task does to its captured values never reaches the next.
// Classes are the exception: a slot makes each once, so that records keep their prototypes, and resets its state.

import v8 from "node:v8";
import { HibanaError, remembered, rememberedUnlessFailed } from "#base";
import type { BlobId } from "#plan";
import type { ClassRegistry } from "#records";
import { exportClassId, parseExportClassId, type ShipmentBody, type ShippedNode } from "../format.ts";
import { type Handle, withOwnValues } from "../markers.ts";
import {
  builtInRecordError,
  className,
  constructorOf,
  follow,
  hidesState,
  isNative,
  privateRecordError,
  prototypeChain,
} from "../reflection.ts";
import { Factories } from "./factories.ts";
import { fillOrder } from "./fill-order.ts";
import { Instance, type Prepared, type SlotState } from "./instance.ts";
import { Packages } from "./packages.ts";
import { packedNumbers } from "./packed.ts";
import { makeReadOnly } from "./read-only.ts";
import { ShippedCode } from "./shipped-code.ts";
import { enterSurroundings } from "./surroundings.ts";

export interface ReceiverOptions {
  wellKnown: Record<string, unknown>;
  /** Called for each handle in each instance. Its data is complete, but for functions and fields that hold other handles. */
  revive(handle: Handle): unknown;
  readBlob(id: BlobId): Uint8Array;
  /** Where packages are unpacked. Slots and applications may share it. */
  packagesDir: string;
}

export interface LoadedShipment {
  /** The roots, with captured state of their own. */
  instantiate(): unknown[];
  /** As `instantiate`. `restoreClasses` gives the classes that it defines its variables and statics again. */
  enter(): { roots: unknown[]; restoreClasses(): void };
  /** The root of a broadcast. It leaves the classes that the slot already has as they are. */
  share(readOnly: boolean): unknown;
  maybeSloppy: boolean;
  /** For each root, a hash of the code that it can reach. */
  fingerprints: string[];
}

/** The slot's side of shipping: rebuilds shipments, and knows the classes of records. */
export class Receiver implements ClassRegistry {
  readonly code: ShippedCode = new ShippedCode();
  readonly #options: ReceiverOptions;
  readonly #wellKnown: Record<string, unknown>;
  readonly #state: SlotState;
  readonly #factories = new Factories();
  readonly #loaded = new Map<BlobId, Promise<LoadedShipment>>();
  readonly #privateClasses = new Set<string>();
  readonly #symbols = new Map<number, symbol>();
  readonly #exportIds = new Map<object, string>();
  readonly #exportsById = new Map<string, object>();

  constructor(options: ReceiverOptions) {
    this.#options = options;
    this.#wellKnown = withOwnValues(options.wellKnown);
    const packages = new Packages(options.packagesDir, id => options.readBlob(id));
    this.#state = {
      classes: new Map(),
      classIds: new Map(),
      packages,
      code: this.code,
      revive: handle => options.revive(handle),
    };
  }

  /** Reads a shipment, and loads the packages that it uses. It is kept until `forget`. */
  load(id: BlobId): Promise<LoadedShipment> {
    return rememberedUnlessFailed(this.#loaded, id, () => this.#read(id));
  }

  /** Those of the user's own classes, oldest first. */
  get prototypes(): object[] {
    return [...this.#state.classIds.keys()].filter(
      each => typeof each === "object" && this.code.of(constructorOf(each) ?? each),
    );
  }

  changedPackage(isSuspected: boolean): string | undefined {
    return this.#state.packages.findChanged(isSuspected);
  }

  #usersPrototypes(): Set<object> {
    const fileOf = (prototype: object): string => this.code.of(constructorOf(prototype) ?? prototype)!.source.filename;
    return new Set(this.prototypes.filter(prototype => !fileOf(prototype).includes("node_modules")));
  }

  forget(id: BlobId): void {
    this.#loaded.delete(id);
  }

  async #read(id: BlobId): Promise<LoadedShipment> {
    const body = v8.deserialize(this.#options.readBlob(id)) as ShipmentBody;
    const { packages } = this.#state;
    packages.install(body.packages);
    for (const { package: key, file } of body.preloaded ?? []) await packages.load(key, file);
    for (const node of body.nodes) if (node.kind === "export") await packages.load(node.package, node.file);
    for (const classId of body.privateClasses) this.#privateClasses.add(classId);
    const prepared: Prepared = {
      body,
      constants: body.nodes.map(node => this.#constantOf(node)),
      order: fillOrder(body.nodes, body.roots),
    };
    const enter: LoadedShipment["enter"] = () => {
      enterSurroundings(body.surroundings);
      const instance = new Instance(this.#state, prepared);
      return { roots: instance.roots(), restoreClasses: () => instance.restoreClasses() };
    };
    const share = (readOnly: boolean): unknown => {
      const instance = new Instance(this.#state, prepared, true);
      const [value] = instance.roots();
      if (readOnly) makeReadOnly(value, { ...instance.ownership(), classes: this.#usersPrototypes() });
      return value;
    };
    const { fingerprints, maybeSloppy } = body;
    return { instantiate: () => enter().roots, enter, share, fingerprints, maybeSloppy };
  }

  #constantOf(node: ShippedNode): unknown {
    switch (node.kind) {
      case "function":
        return this.#factories.get(node.source);
      case "primitives": {
        const { values } = node;
        node.values = [];
        return values instanceof Float64Array ? packedNumbers(values) : [...values];
      }
      case "symbol":
        if (node.id === undefined) return Symbol.for(node.description!);
        return remembered(this.#symbols, node.id, () => Symbol(node.description));
      case "wellKnown":
        return follow(this.#wellKnown, node.path);
      case "builtIn": {
        const value = follow(node.module ? process.getBuiltinModule(node.module) : globalThis, node.path);
        if (value !== undefined) return value;
        const name = [node.module || "globalThis", ...node.path].join(".");
        throw new HibanaError(`A closure uses ${name}, which this executor's Node ${process.version} does not have.`);
      }
      case "export":
        return this.#state.packages.get(node);
      default:
        return undefined;
    }
  }

  /** Takes a prototype, or a constructor that an instance holds as a field. */
  idOf(prototype: object): string {
    const id = this.#state.classIds.get(prototype) ?? this.#exportIds.get(prototype) ?? this.#findExport(prototype);
    if (this.#privateClasses.has(id)) throw privateRecordError(prototype);
    return id;
  }

  #findExport(prototype: object): string {
    const makers = [...prototypeChain(prototype)].map(constructorOf);
    const exported = this.#state.packages.find(prototype);
    const isBuiltIn = makers[0] && (isNative(makers[0]) || Reflect.get(globalThis, makers[0].name) === makers[0]);
    if (isBuiltIn || (!makers[0] && Symbol.toStringTag in prototype)) throw builtInRecordError(prototype);
    if (makers.some(maker => maker && hidesState(maker))) throw privateRecordError(prototype);
    if (!exported) {
      throw new HibanaError(
        `An instance of ${className(prototype)} cannot be a record, because other processes do not know its class. ` +
          "If the class is yours, declare it outside the function that runs in the task. Otherwise keep plain data from the instance.",
      );
    }
    const id = exportClassId(exported);
    this.#exportIds.set(prototype, id);
    return id;
  }

  prototypeOf(id: string): object {
    const known = this.#state.classes.get(id)?.value ?? this.#exportsById.get(id);
    if (known) return known;
    const exported = parseExportClassId(id);
    if (!exported)
      throw new HibanaError(`These records hold instances of the class ${id}, which this job does not use.`);
    const prototype = this.#state.packages.get(exported) as object;
    this.#exportsById.set(id, prototype);
    return prototype;
  }
}
