import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import { findPackage, HibanaError, remembered } from "#base";
import type { BlobId } from "#plan";
import { type ArchiveEntry, type PackagePlan, THIS_PLATFORM } from "../format.ts";
import { digest } from "./digest.ts";
import { lazily } from "./lazy.ts";

const zlib = lazily<typeof import("node:zlib")>("node:zlib");

const MAX_PACKAGE_BYTES = 2 ** 30;

/** Files that no running program reads. */
const LEFT_OUT = /\.d\.[cm]?ts$|\.[cm]?[jt]s\.map$|^(readme|changelog|history)\.md$/i;

export interface LazyBlob {
  id: BlobId;
  bytes(): Uint8Array;
}

interface Manifest {
  name?: string;
  dependencies?: object;
  optionalDependencies?: object;
  peerDependencies?: object;
}

interface Installed {
  folder: string;
  name: string;
  /** None if executors have the package themselves. */
  archive: LazyBlob | undefined;
  native: PackagePlan["native"];
  /** The folder of each, by the name under which it is loaded. */
  dependencies: [name: string, folder: string][];
}

function readFiles(folder: string, name: string): ArchiveEntry[] {
  const entries: ArchiveEntry[] = [];
  const folders = [""];
  const seen = new Set<string>();
  let totalBytes = 0;
  for (const relative of folders) {
    const real = fs.realpathSync(path.join(folder, relative));
    if (seen.has(real)) continue;
    seen.add(real);
    for (const item of fs.readdirSync(real).sort()) {
      if (LEFT_OUT.test(item) || item === ".git" || (relative === "" && item === "node_modules")) continue;
      const stats = fs.statSync(path.join(real, item), { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(`${relative}${item}/`);
      if (!stats?.isFile()) continue;
      if ((totalBytes += stats.size) > MAX_PACKAGE_BYTES) {
        throw new HibanaError(
          `The package ${name} is over 1 GB. Install it on the executors and pass --external ${name}.`,
        );
      }
      entries.push([relative + item, (stats.mode & 0o100) !== 0, fs.readFileSync(path.join(real, item))]);
    }
  }
  return entries;
}

function nativeNeeds(entries: ArchiveEntry[]): PackagePlan["native"] {
  const addons = entries.filter(([file]) => file.endsWith(".node"));
  if (addons.length === 0) return undefined;
  // An addon written against Node-API runs on any version of Node.
  const portable = addons.every(([, , bytes]) => (bytes as Buffer).includes("napi_"));
  return {
    platform: THIS_PLATFORM,
    abi: portable ? undefined : process.versions.modules,
    addons: addons.map(([file]) => file),
  };
}

function archiveOf(entries: ArchiveEntry[]): LazyBlob {
  let content: Uint8Array = v8.serialize(entries);
  let compressed = false;
  const listing = entries.map(([file, executable, bytes]) => [file, executable, digest(bytes, 32)]);
  return {
    id: `package-${digest(JSON.stringify(listing), 32)}`,
    bytes() {
      if (!compressed) content = zlib().gzipSync(content, { level: 1 });
      compressed = true;
      return content;
    },
  };
}

/** Reads installed packages, each once, and plans how a slot lays them out. */
export class PackageArchives {
  readonly #external: Set<string>;
  readonly #installed = new Map<string, Installed>();
  readonly #manifests = new Map<string, Manifest>();
  readonly #keys = new Map<string, string>();
  readonly #folders = new Map<string, string>();

  constructor(external: string[]) {
    this.#external = new Set([...external, "hibana"]);
  }

  #manifestOf(folder: string): Manifest {
    return remembered(this.#manifests, folder, () => {
      const file = path.join(folder, "package.json");
      return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
    });
  }

  nameOf(folder: string): string {
    const installedAs = /.*node_modules\/(.+)$/.exec(folder.replaceAll(path.sep, "/"))?.[1];
    return installedAs ?? this.#manifestOf(folder).name ?? path.basename(folder);
  }

  /** What one package is to another. A plugin has it as a peer or in its name, as moment-timezone has moment. */
  relation(folder: string, to: string): "plugin" | "dependent" | undefined {
    const { dependencies = {}, peerDependencies = {} } = this.#manifestOf(folder);
    const words = (of: string): string => `-${this.nameOf(of).replace(/\W/g, "-")}-`;
    if (Object.hasOwn(peerDependencies, this.nameOf(to)) || words(folder).includes(words(to))) return "plugin";
    return Object.hasOwn(dependencies, this.nameOf(to)) ? "dependent" : undefined;
  }

  /** Only then can a slot's copy of one package load the other. */
  declares(folder: string, dependency: string): boolean {
    return this.#read(folder).dependencies.some(([, found]) => found === dependency);
  }

  foldersReachedFrom(folders: Iterable<string>): string[] {
    return this.#withDependencies(folders).map(({ folder }) => folder);
  }

  #read(folder: string): Installed {
    return remembered(this.#installed, folder, () => {
      const manifest = this.#manifestOf(folder);
      const name = this.nameOf(folder);
      if (this.#external.has(name)) return { folder, name, archive: undefined, native: undefined, dependencies: [] };
      const names = Object.keys({
        ...manifest.dependencies,
        ...manifest.optionalDependencies,
        ...manifest.peerDependencies,
      });
      const dependencies = names.sort().flatMap((dependency): Installed["dependencies"] => {
        const found = !dependency.startsWith("@types/") && dependency !== name && findPackage(dependency, folder);
        return found ? [[dependency, found]] : [];
      });
      const entries = readFiles(folder, name);
      return { folder, name, archive: archiveOf(entries), native: nativeNeeds(entries), dependencies };
    });
  }

  /** The packages in these folders, and all that they depend on. */
  #withDependencies(folders: Iterable<string>): Installed[] {
    const reached = new Set(folders);
    for (const folder of reached) for (const [, dependency] of this.#read(folder).dependencies) reached.add(dependency);
    return [...reached].map(folder => this.#read(folder));
  }

  keyOf(folder: string): string {
    return remembered(this.#keys, folder, () => {
      const reached = this.#withDependencies([folder]);
      const places = new Map(reached.map((installed, index) => [installed.folder, index]));
      const description = reached.map(({ name, archive, dependencies }) => [
        name,
        archive?.id,
        dependencies.map(([as, dependency]) => [as, places.get(dependency)]),
      ]);
      // Two installed copies of one package have state of their own, so they stay apart.
      let key = digest(JSON.stringify(description), 24);
      while (this.#folders.has(key)) key = digest(key, 24);
      this.#folders.set(key, folder);
      return key;
    });
  }

  folderOf(key: string): string | undefined {
    return this.#folders.get(key);
  }

  plan(folders: Iterable<string>): { plans: PackagePlan[]; blobs: LazyBlob[] } {
    const reached = this.#withDependencies(folders);
    const plans = reached.map(
      ({ folder, name, archive, native, dependencies }): PackagePlan => ({
        key: this.keyOf(folder),
        name,
        archive: archive?.id,
        native,
        dependencies: dependencies.map(([as, dependency]) => [as, this.keyOf(dependency)]),
      }),
    );
    const blobs = new Map(reached.flatMap(({ archive }) => (archive ? [[archive.id, archive] as const] : [])));
    return { plans, blobs: [...blobs.values()] };
  }
}
