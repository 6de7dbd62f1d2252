// A shipment is a snapshot of some values and all that they reach (walk.ts), as bytes whose hash is its id. Installed
// packages go beside it as archives, and what the program has changed in them as a second shipment (set-up/tracker.ts).
// Records name the classes of their instances by ids, and `classShipment` defines those ids for a slot.

import path from "node:path";
import { types } from "node:util";
import v8 from "node:v8";
import { HibanaError, remembered } from "#base";
import type { BlobId } from "#plan";
import { type ClassRegistry, type Serializer, serializerOf } from "#records";
import { searchExports } from "../exports.ts";
import { exportClassId, parseExportClassId, type Ref, type ShipmentBody } from "../format.ts";
import { withOwnValues } from "../markers.ts";
import {
  builtInRecordError,
  className,
  constructorOf,
  follow,
  hidesState,
  isObject,
  privateRecordError,
  prototypeChain,
  textOf,
} from "../reflection.ts";
import { type Contents, SetUpTracker, type TaskSetUp } from "../set-up/tracker.ts";
import type { SetUpView } from "../set-up/view.ts";
import { BuiltInIndex } from "./built-ins.ts";
import { ClassIds } from "./class-ids.ts";
import { digest } from "./digest.ts";
import { Refusal, type Visit } from "./graph.ts";
import { leave } from "./inside.ts";
import { releaseHandles } from "./inspector.ts";
import { noteCallback } from "./lexical-this.ts";
import { ancestryOf, isStateless } from "./objects.ts";
import { type LazyBlob, PackageArchives } from "./package-archives.ts";
import { withCureForPackages } from "./package-cure.ts";
import { loadedExports, PackageIndex } from "./package-index.ts";
import { fileOf, packageFolderOf } from "./scripts.ts";
import { registerSerializer, SERIALIZERS_PREFIX, serializerRoots } from "./serializers.ts";
import { mapStack } from "./stacks.ts";
import { type Catalogue, IndexGrew, packageExport, packageFile, relativeFile, Walk } from "./walk.ts";

export interface ShipperOptions {
  /** hibana's own values, which slots have under the same names. */
  wellKnown: Record<string, unknown>;
  /** Packages that executors have installed themselves. */
  external: string[];
  /** The environment variables that tasks are given, besides the basic ones. */
  passedEnv: string[];
}

/** Some values, and all that they can reach, as they were at one moment. */
export interface Shipment {
  /** A hash of `bytes`. */
  id: BlobId;
  bytes: Uint8Array;
  /** The archives of the packages that it needs. */
  blobs: LazyBlob[];
  /** For `classShipment`: what a slot needs in order to decode any record that these values can make. */
  classes: string[];
  /** The objects that travel as handles. */
  handles: object[];
  /** What the program had changed in its packages at that moment, if anything. */
  setUp?: Shipment;
  taskSetUp?: TaskSetUp;
  usesPackages?: boolean;
}

/** What some values are for: a task's functions, one given to `sc.setup`, or data, which takes no set-up along. */
export type Purpose = "task" | "setUp" | "data";

interface Root {
  value: unknown;
  /** Starts the path in an error. */
  label: string;
}

/** Among a shipment's classes, stands for all of a package's. */
const PACKAGE_PREFIX = "package:";

const hasHiddenState = (prototype: object): boolean =>
  [...prototypeChain(prototype)].map(constructorOf).some(maker => maker && hidesState(maker));

/** The driver's side of shipping: turns values into shipments, and names the classes of records. */
export class Shipper implements ClassRegistry {
  readonly #options: ShipperOptions;
  readonly #recordClassIds = new Map<object, string>();
  readonly #groups = new Map<string, string[]>();
  readonly #sentClasses = new Set<object>();
  readonly #firstTimeZone = process.env.TZ;
  #lazyCatalogue: Catalogue | undefined;
  #lazyTracker: SetUpTracker | undefined;

  constructor(options: ShipperOptions) {
    this.#options = options;
  }

  get #catalogue(): Catalogue {
    if (this.#lazyCatalogue) return this.#lazyCatalogue;
    const wellKnown = new Map<unknown, string[]>();
    searchExports(withOwnValues(this.#options.wellKnown), {
      mayCallGetter: () => false,
      found: (value, members) => !wellKnown.has(value) && Boolean(wellKnown.set(value, members)),
    });
    return (this.#lazyCatalogue = {
      wellKnown,
      builtIns: new BuiltInIndex(),
      packages: new PackageIndex(),
      archives: new PackageArchives(this.#options.external),
      classIds: new ClassIds(),
      passedEnv: new Set(this.#options.passedEnv),
      symbolIds: new Map(),
      rootPositions: new Map(),
      imported: new Map(),
    });
  }

  get #tracker(): SetUpTracker {
    return (this.#lazyTracker ??= new SetUpTracker(this.#catalogue.archives));
  }

  /** Takes the values as they are now, before this returns. Roots share whatever they have in common. */
  async capture(roots: Root[], purpose: Purpose = "task", onTaken?: (shipment: Shipment) => void): Promise<Shipment> {
    this.#tracker.begin();
    const { walk, shipment } = this.#snapshot(roots);
    onTaken?.(shipment);
    if (walk.missingImports.size === 0) {
      const contents = contentsOf(walk);
      this.#tracker.note(contents, purpose === "setUp");
      const setUp = purpose === "data" ? undefined : this.captureSetUp();
      if (purpose !== "data") this.#tracker.requireShipped(contents, () => [...this.#sentClasses, ...walk.classes]);
      for (const made of walk.classes) this.#sentClasses.add(made);
      const taskSetUp = purpose === "task" ? this.#tracker.taskSetUpOf(contents) : undefined;
      return { ...shipment, setUp, taskSetUp, usesPackages: contents.folders.size > 0 };
    }
    // Only a test runner's `import` cannot be called without waiting, and the values must not change meanwhile.
    const before = this.#snapshot(roots, true).shipment.id;
    for (const [key, load] of walk.missingImports)
      this.#catalogue.imported.set(key, await load().catch(() => undefined));
    if (this.#snapshot(roots, true).shipment.id === before) return this.capture(roots, purpose);
    throw new HibanaError(
      `What ${roots[0].label} uses changed while a module that it imports was loading. Import that module at the top of the file.`,
    );
  }

  /** Calls a function that slots will call too, so that what it leaves in packages need not be able to travel. */
  runSetUp(fn: () => unknown): Promise<void> {
    const before = this.#tracker.changes();
    const result = fn();
    const note = (): void => {
      this.#tracker.noteSetUpRan(before);
      releaseHandles();
    };
    return types.isPromise(result) ? result.then(note) : Promise.resolve(note());
  }

  /** What the program has changed, by now, in the packages that its tasks use. Each root is one change. */
  captureSetUp(): Shipment | undefined {
    try {
      return this.#tracker.take((roots, view) => {
        const folders = view.files.map(file => packageFolderOf(file)!);
        return this.#snapshot(roots, false, folders, view).shipment;
      });
    } finally {
      this.#tracker.end();
      releaseHandles();
    }
  }

  #snapshot(
    roots: Root[],
    withoutImports = false,
    packageFolders: string[] = [],
    setUp?: SetUpView,
  ): { walk: Walk; shipment: Shipment } {
    const { builtIns, packages } = this.#catalogue;
    for (;;) {
      try {
        const walk = new Walk(this.#catalogue, withoutImports, setUp);
        for (const folder of packageFolders) walk.usePackage(folder);
        return { walk, shipment: this.#pack(walk, walk.run(roots), setUp?.files) };
      } catch (error) {
        // What cannot go by value may yet have a name that nothing has led to.
        const mayHelp =
          error instanceof IndexGrew || (error instanceof Refusal && (builtIns.addHidden() || packages.addAll()));
        if (!mayHelp) throw error instanceof Refusal ? withCureForPackages(error) : error;
      } finally {
        leave();
        releaseHandles();
      }
    }
  }

  #pack({ graph, classes, packageFolders, handles }: Walk, roots: Ref[], preloaded?: string[]): Shipment {
    const { archives, packages, classIds } = this.#catalogue;
    const { plans, blobs } = archives.plan(packageFolders);
    for (const plan of plans) {
      const folder = archives.folderOf(plan.key)!;
      const entry = packages.entryOf(folder);
      plan.entry = entry && relativeFile(folder, entry);
    }
    const prototypes = [...classes].filter(value => typeof value !== "function");
    const body: ShipmentBody = {
      nodes: graph.visits.map(visit => visit.node!),
      primitives: graph.primitives,
      roots,
      fingerprints: roots.map(root => graph.fingerprint(root)),
      packages: plans,
      preloaded: preloaded?.map(file => packageFile(archives, file)),
      privateClasses: prototypes.filter(hasHiddenState).map(prototype => classIds.idOf(prototype)),
      surroundings: { argv: [...process.argv], timeZone: this.#changedTimeZone() },
      maybeSloppy:
        plans.length > 0 || graph.visits.some(({ node }) => node?.kind === "function" && !node.source.strict),
    };
    const bytes = v8.serialize(body);
    const packageIds = [...packageFolders].map(folder => PACKAGE_PREFIX + archives.keyOf(folder));
    const groups = prototypes.length > 0 ? [this.#groupOf(prototypes.map(prototype => classIds.idOf(prototype)))] : [];
    return { id: `code-${digest(bytes, 32)}`, bytes, blobs, classes: [...groups, ...packageIds], handles };
  }

  #changedTimeZone(): string | undefined {
    const { TZ } = process.env;
    return TZ === this.#firstTimeZone || this.#catalogue.passedEnv.has("TZ") ? undefined : TZ;
  }

  /** Classes that travel together tend to reach the same code, which a shipment for each would repeat. */
  #groupOf(ids: string[]): string {
    const group = `classes:${digest(ids.sort().join(), 16)}`;
    this.#groups.set(group, ids);
    return group;
  }

  /**
   * A shipment that defines a class, or what an entry of `Shipment.classes` stands for. It has the variables that the
   * methods use as they are now.
   */
  classShipment(id: string): Shipment {
    if (id.startsWith(PACKAGE_PREFIX)) {
      const folder = this.#catalogue.archives.folderOf(id.slice(PACKAGE_PREFIX.length))!;
      this.#tracker.requireShipped({ folders: new Set([folder]), texts: () => [] }, () => [...this.#sentClasses]);
      return this.#snapshot([], false, [folder]).shipment;
    }
    const prototypes = (): object[] => (this.#groups.get(id) ?? [id]).map(member => this.prototypeOf(member));
    const { shipment } = this.#snapshot(
      id.startsWith(SERIALIZERS_PREFIX)
        ? serializerRoots()
        : [{ value: prototypes(), label: "the classes of records" }],
    );
    // It defines its own classes, so only those of packages are left to list.
    return { ...shipment, classes: shipment.classes.filter(other => other.startsWith(PACKAGE_PREFIX)) };
  }

  registerSerializer(prototype: object, methods: Pick<Serializer, "encode" | "decode">): void {
    const isInUse = this.#recordClassIds.has(prototype) || this.#catalogue.classIds.has(prototype);
    // Keys of the class would hash otherwise than those that are already in shuffles.
    if (isInUse && !serializerOf(prototype) && !hasHiddenState(prototype)) {
      throw new HibanaError(
        `Instances of ${className(prototype)} may already be stored by their fields. Register its serializer before its first use.`,
      );
    }
    registerSerializer(prototype, methods, roots => this.#snapshot(roots));
  }

  /** Takes a prototype, or a constructor that an instance holds as a field. */
  idOf(prototype: object): string {
    return remembered(this.#recordClassIds, prototype, () => {
      const { classIds, archives, packages } = this.#catalogue;
      if (typeof prototype !== "function") refuseAsRecord(prototype);
      // Walking it indexes the package that it may be from, and finds at once whatever its methods cannot take along.
      const label = `a record's class ${className(prototype)}`;
      const { walk } = this.#snapshot([{ value: prototype, label }]);
      this.#tracker.note(contentsOf(walk), false);
      for (const made of walk.classes) this.#sentClasses.add(made);
      const [{ node }] = walk.graph.visits;
      return node?.kind === "export"
        ? exportClassId(packageExport(archives, packages.get(prototype)!))
        : classIds.idOf(prototype);
    });
  }

  prototypeOf(id: string): object {
    const exported = parseExportClassId(id);
    const folder = exported && this.#catalogue.archives.folderOf(exported.package);
    const file = folder && path.join(folder, exported.file);
    const found = file ? follow(loadedExports(file), exported.path) : this.#catalogue.classIds.find(id);
    if (isObject(found)) return found;
    throw new HibanaError(`These records hold instances of the class ${id}, which this application has not used.`);
  }

  /** Call it at once with each function that the user passes, while an arrow's `this` can still be read. */
  noteCallback(fn: unknown): void {
    noteCallback(fn);
  }

  /** Puts a task's stack in terms of the user's source files, without the engine's frames. */
  mapStack(stack: string): string {
    return mapStack(stack, file => {
      const [, key, inside] = /([\da-f]{24})[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+(.*)/.exec(file) ?? [];
      const folder = key && this.#catalogue.archives.folderOf(key);
      return folder ? path.join(folder, inside) : undefined;
    });
  }
}

function contentsOf({ packageFolders, graph }: Walk): Contents {
  const isUsers = ({ node }: Visit): boolean =>
    node?.kind === "function" && !packageFolderOf(fileOf(node.source.filename));
  return {
    folders: packageFolders,
    texts: () => graph.visits.filter(isUsers).map(({ value }) => textOf(value)),
  };
}

/** The record codec has its own forms for these, and for their subclasses. */
const ENCODED_BASES = /^(Array|Map|Set|Date|RegExp|\w*Error)$/;

function refuseAsRecord(prototype: object): void {
  const ancestry = ancestryOf(prototype);
  const base = ancestry.base && className(ancestry.base);
  if (ancestry.base === prototype || (!isStateless(ancestry) && !ENCODED_BASES.test(base!))) {
    throw builtInRecordError(prototype);
  }
  if (hasHiddenState(prototype)) throw privateRecordError(prototype);
}
