/** What a shipment's bytes hold: a graph of values, flattened so that it can have cycles and any depth. */

/** The index of a node or, if negative, the complement of the index of a primitive. */
export type Ref = number;

export const WRITABLE = 1;
export const ENUMERABLE = 2;
export const CONFIGURABLE = 4;
export const ORDINARY: number = WRITABLE | ENUMERABLE | CONFIGURABLE;

/** With a fourth element it is an accessor, and `value` is the getter. */
export type Property = [key: Ref, value: Ref, flags: number, setter?: Ref];

/** What is added to an object once it exists. */
export interface Contents {
  /** Left out when the object is made with the right one. */
  prototype?: Ref;
  properties?: Property[];
  /** The elements of an array or a set, or the keys and values of a map in turn. */
  items?: Ref[];
  integrity?: "freeze" | "seal" | "preventExtensions";
  /** A slot makes a class or a prototype once, and afterwards only refreshes its contents. */
  classId?: string;
}

/** The text of a function that makes a copy of a shipped function, placed where the original is in its script. */
export interface FactorySource {
  text: string;
  filename: string;
  lineOffset: number;
  columnOffset: number;
  /** What the copy's text calls its captured variables, in order. */
  names: string[];
  strict: boolean;
}

/** `parameters` are a class's parent and computed keys. `bind` gives the copy its captured variables. */
export type Factory = (
  parameters: unknown[],
  declarePrivateStatics: (assign: (values: unknown[]) => void) => void,
) => [bind: (variables: unknown[]) => void, copy: object];

export interface FunctionNode extends Contents {
  kind: "function";
  source: FactorySource;
  /** A method is made inside an object literal, and has to be taken out. */
  isMethod: boolean;
  parameters: Ref[];
  variables: Ref[];
  privateStatics?: Ref[];
  /** For a class, the keys that its text defines and that still hold what the text gave them. */
  keptKeys?: Ref[];
}

export type Collection = "Array" | "Map" | "Set" | "WeakMap" | "WeakSet";

/** How a task gets what a literal specifier names. */
export type ModuleTarget = { value: Ref } | { package: string; specifier: string };

export type ShippedNode =
  | FunctionNode
  | ({ kind: "object" } & Contents)
  | ({ kind: "collection"; type: Collection } & Contents)
  /** `new` of the global at `type`, such as `["Intl", "Collator"]`. */
  | ({ kind: "constructed"; type: string[]; arguments: unknown[] } & Contents)
  /** A dense array that holds no objects. */
  | ({ kind: "primitives"; values: unknown[] | Float64Array } & Contents)
  /**
   * A collection of plain data that nothing else points into. Its items are encoded as records.
   * In its frames, the id of a class is the `Ref` of its prototype.
   */
  | ({ kind: "bulk"; type: Collection | "Object"; frames: Uint8Array } & Contents)
  | ({ kind: "buffer"; bytes: Uint8Array; shared: boolean } & Contents)
  | ({ kind: "view"; type: string; buffer: Ref; byteOffset: number; length: number } & Contents)
  | ({ kind: "bound"; target: Ref; receiver: Ref; arguments: Ref[] } & Contents)
  /** What `util.promisify` made of a function. */
  | { kind: "promisified"; original: Ref }
  /** The `prototype` of a function. */
  | ({ kind: "prototype"; of: Ref; keptKeys: Ref[] } & Contents)
  /** A method that needs its class, because it uses `super` or a `#private` name. */
  | { kind: "member"; of: Ref; key: Ref; part: "value" | "get" | "set" }
  /** What a serializer encoded. One of a built-in class has no `decode`, since slots have it under its `id`. */
  | { kind: "serialized"; id: string; decode: Ref | undefined; value: Ref }
  /** `process.env`, `process` or `globalThis`, which refuse what the driver has and a task lacks. */
  | { kind: "guarded"; part: "env" | "process" | "global"; variables: string[]; globals: string[]; shipped: Ref }
  | { kind: "boxed"; value: Ref }
  /** One with no id is in the global registry. */
  | { kind: "symbol"; description: string | undefined; id: number | undefined }
  /** A variable that several functions share. */
  | { kind: "cell"; value: Ref }
  | { kind: "handle"; handleKind: string; id: string; data: Ref }
  | { kind: "wellKnown"; path: string[] }
  /** `module` is a `node:` specifier, or "" for the global object. */
  | { kind: "builtIn"; module: string; path: string[] }
  /** Its `properties` are defined only where the slot's own copy lacks them. */
  | ({ kind: "export"; properties?: Property[] } & PackageExport)
  /** Stands in for `import()` or `require`. */
  | { kind: "loader"; style: "import" | "require"; targets: [specifier: string, target: ModuleTarget][] };

export interface PackageExport {
  /** The key of a `PackagePlan`. */
  package: string;
  /** Relative to the package's folder. */
  file: string;
  path: string[];
  /** The way on from there to a value that the package keeps to itself. */
  steps?: string[];
}

export interface PackagePlan {
  /** Depends on the package's files and on those of everything that it depends on. */
  key: string;
  name: string;
  /** The blob that holds its files. With none, the executor has the package installed. */
  archive?: string;
  /** The name by which it loads each dependency, and that one's key. */
  dependencies: [name: string, key: string][];
  /** The file that the driver loaded first, which may set the package up. */
  entry?: string;
  /** Where its native addons can run. */
  native?: { platform: string; abi?: string; addons: string[] };
}

export type ArchiveEntry = [path: string, executable: boolean, bytes: Uint8Array];

/** What a task takes from the driver's process. */
export interface Surroundings {
  argv: string[];
  /** `process.env.TZ`, if the program has assigned it since the session began. */
  timeZone: string | undefined;
}

export interface ShipmentBody {
  nodes: ShippedNode[];
  primitives: unknown[];
  roots: Ref[];
  fingerprints: string[];
  packages: PackagePlan[];
  /** Files to load first, in this order. */
  preloaded?: PackageExport[];
  /** The classes whose instances cannot be records. */
  privateClasses: string[];
  surroundings: Surroundings;
  /** Whether any of its code may be sloppy, in which assigning to a frozen object does nothing and is no error. */
  maybeSloppy: boolean;
}

const EXPORT_PREFIX = "export:";

/** A package's class is named by where it is exported, so that a slot can name one that the driver has never met. */
export function exportClassId({ package: key, file, path }: PackageExport): string {
  return EXPORT_PREFIX + JSON.stringify([key, file, ...path]);
}

export function parseExportClassId(id: string): PackageExport | undefined {
  if (!id.startsWith(EXPORT_PREFIX)) return undefined;
  const [key, file, ...path] = JSON.parse(id.slice(EXPORT_PREFIX.length)) as string[];
  return { package: key, file, path };
}

export const THIS_PLATFORM: string = `${process.platform}-${process.arch}`;
