import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import v8 from "node:v8";
import { findPackage, HibanaError, PACKAGE_ROOT, remembered } from "#base";
import type { BlobId } from "#plan";
import { isCompiledModule, searchExports } from "../exports.ts";
import { type ArchiveEntry, type PackageExport, type PackagePlan, THIS_PLATFORM } from "../format.ts";
import { follow, isObject } from "../reflection.ts";
import { takeStep } from "../set-up/parts.ts";
import { type FolderEntry, PackageFolder } from "./package-folder.ts";

const require = createRequire(path.join(PACKAGE_ROOT, "package.json"));

/** `import()` resolves a name from the file that calls it, so there is one beside each package. */
const RESOLVER = "resolve.mjs";

function inside(folder: string, relative: string): string {
  const file = path.resolve(folder, relative);
  if (file.startsWith(folder + path.sep)) return file;
  throw new HibanaError(`A shipped package names ${JSON.stringify(relative)}, which is outside its folder.`);
}

function refuseForeignAddons({ name, native }: PackagePlan): void {
  if (!native || native.addons.some(file => file.includes(THIS_PLATFORM) && file.includes("prebuilds"))) return;
  if (native.platform === THIS_PLATFORM && (native.abi ?? process.versions.modules) === process.versions.modules)
    return;
  const describe = (platform: string, abi?: string): string => platform + (native.abi ? ` with Node ABI ${abi}` : "");
  throw new HibanaError(
    `The package ${name} has a native addon for ${describe(native.platform, native.abi)}, but this executor is ` +
      `${describe(THIS_PLATFORM, process.versions.modules)}. Install the package that uses it on the executors, and name that with --external.`,
  );
}

/**
 * The packages that have been shipped to an executor. Each is in `KEY/node_modules/NAME`, beside links to its
 * dependencies, so that it is loaded once however many shipments or other packages use it.
 */
export class Packages {
  #root: string;
  readonly #readBlob: (id: BlobId) => Uint8Array;
  readonly #plans = new Map<string, PackagePlan>();
  /** The exports of each file that has been loaded on a shipment's behalf. */
  readonly #loaded = new Map<string, unknown>();
  readonly #exported = new Map<unknown, PackageExport>();
  /** Kept, since `sc.setup` and tasks may later put something else in the way. */
  readonly #located = new Map<string, unknown>();
  readonly #searchedFiles = new Set<string>();
  readonly #folders = new Map<PackagePlan, PackageFolder>();
  readonly #specifiers = new Set<string>();
  /** How much had been loaded when the folders were last seen unchanged. */
  #loadsChecked = 0;

  constructor(root: string, readBlob: (id: BlobId) => Uint8Array) {
    this.#root = path.resolve(root);
    this.#readBlob = readBlob;
  }

  /** Undefined for an external package that is not installed. */
  #findFolder({ key, name, archive }: PackagePlan): string | undefined {
    if (archive) return inside(inside(this.#root, key), path.join("node_modules", name));
    return name === "hibana" ? PACKAGE_ROOT : (findPackage(name, PACKAGE_ROOT) ?? findPackage(name, process.cwd()));
  }

  #folder(key: string): string {
    const plan = this.#plans.get(key);
    if (!plan)
      throw new HibanaError("These records hold instances of a class from a package that this job does not use.");
    const folder = this.#findFolder(plan);
    if (folder) return folder;
    throw new HibanaError(
      `The package ${plan.name} is named as external, but this executor does not have it. Install it beside hibana, or in a folder on the executor's NODE_PATH.`,
    );
  }

  install(plans: PackagePlan[]): void {
    const fresh = plans.filter(plan => !this.#plans.has(plan.key));
    if (fresh.length === 0) return;
    for (const plan of fresh) refuseForeignAddons(plan);
    fs.mkdirSync(this.#root, { recursive: true, mode: 0o700 });
    this.#root = fs.realpathSync(this.#root);
    const byKey = new Map(plans.map(plan => [plan.key, plan]));
    for (const plan of fresh.filter(({ archive }) => archive))
      this.#folders.set(plan, new PackageFolder(inside(this.#root, plan.key), () => this.#entriesOf(plan, byKey)));
    for (const plan of fresh) this.#plans.set(plan.key, plan);
  }

  #entriesOf(plan: PackagePlan, plans: Map<string, PackagePlan>): FolderEntry[] {
    const home = inside(this.#root, plan.key);
    const modules = path.join(home, "node_modules");
    const folder = inside(modules, plan.name);
    const within = (parent: string, name: string): string => inside(parent, name).slice(home.length + 1);
    const archive = process.getBuiltinModule("node:zlib").gunzipSync(this.#readBlob(plan.archive!));
    const entries = (v8.deserialize(archive) as ArchiveEntry[]).map(
      ([file, executable, bytes]): FolderEntry => ({ file: within(folder, file), executable, bytes }),
    );
    for (const [name, key] of plan.dependencies) {
      const linkTo = this.#findFolder(plans.get(key)!);
      if (linkTo) entries.push({ file: within(modules, name), linkTo });
    }
    const resolver = Buffer.from("export const resolve = name => import.meta.resolve(name);\n");
    return [...entries, { file: RESOLVER, executable: false, bytes: resolver }];
  }

  /**
   * The name of a package whose files have changed since they were verified, so that this process may have loaded
   * damaged code. Unless that is suspected, it looks only if something has been loaded since it last did.
   */
  findChanged(isSuspected: boolean): string | undefined {
    const loads = this.#loaded.size + this.#specifiers.size;
    if (!isSuspected && loads === this.#loadsChecked) return undefined;
    const changed = [...this.#folders].find(([, folder]) => folder.hasChanged);
    this.#loadsChecked = changed ? -1 : loads;
    return changed?.[0].name;
  }

  /** Loads a file, after the one that the driver loaded first. */
  async load(key: string, relative: string): Promise<void> {
    for (const name of new Set([this.#plans.get(key)?.entry ?? relative, relative])) {
      try {
        this.#exportsOf(key, name);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ERR_REQUIRE_ASYNC_MODULE") throw error;
        const file = inside(this.#folder(key), name);
        this.#loaded.set(file, await import(pathToFileURL(file).href));
      }
    }
  }

  #exportsOf(key: string, relative: string): unknown {
    const file = inside(this.#folder(key), relative);
    if (!this.#loaded.has(file)) this.#loaded.set(file, require(file));
    return this.#loaded.get(file);
  }

  get(exported: PackageExport): unknown {
    const { package: key, file, path: members, steps } = exported;
    const entry = this.#plans.get(key)?.entry;
    if (entry) this.#exportsOf(key, entry);
    const start = follow(this.#exportsOf(key, file), members);
    const locate = (): unknown => steps!.reduce((at, step) => (isObject(at) ? takeStep(at, step) : undefined), start);
    const value = steps ? remembered(this.#located, JSON.stringify(exported), locate) : start;
    if (value !== undefined) return value;
    const { name } = this.#plans.get(key)!;
    throw new HibanaError(
      `${name}/${file} has no ${steps?.join("") ?? members.join(".")} when it is loaded afresh. Set the package up with sc.setup().`,
    );
  }

  /** `require(specifier)`, where the package `key` has its name. With no key, beside hibana. */
  require(specifier: string, key?: string): unknown {
    this.#specifiers.add(specifier);
    return (key ? createRequire(this.#resolverFile(key)) : require)(specifier);
  }

  /** As `require`, but for `import(specifier)`. */
  async import(specifier: string, key?: string): Promise<unknown> {
    if (!key) return import(specifier);
    this.#specifiers.add(specifier);
    const file = this.#resolverFile(key);
    const url: string = this.#plans.get(key)!.archive
      ? require(file).resolve(specifier)
      : pathToFileURL(createRequire(file).resolve(specifier)).href;
    const namespace = await (url.endsWith(".json") ? import(url, { with: { type: "json" } }) : import(url));
    // A CommonJS file is in `require.cache`, with the exports that the driver knows it by.
    if (!require.cache[fileURLToPath(url)]) this.#loaded.set(fileURLToPath(url), namespace);
    return namespace;
  }

  #resolverFile(key: string): string {
    return path.join(this.#plans.get(key)!.archive ? inside(this.#root, key) : this.#folder(key), RESOLVER);
  }

  /** Where a value is exported, among the files that are loaded now. */
  find(value: object): PackageExport | undefined {
    if (this.#exported.has(value)) return this.#exported.get(value);
    const folders = [...this.#plans.values()].map(plan => ({ key: plan.key, folder: this.#findFolder(plan) }));
    const required = Object.entries(require.cache).map(([file, module]) => [file, module?.exports] as const);
    for (const [file, exported] of [...this.#loaded, ...required]) {
      const owner = folders.find(
        ({ folder }) => folder && folder !== PACKAGE_ROOT && file.startsWith(folder + path.sep),
      );
      if (!owner || this.#searchedFiles.has(file)) continue;
      this.#searchedFiles.add(file);
      const place = { package: owner.key, file: path.relative(owner.folder!, file).replaceAll(path.sep, "/") };
      searchExports(exported, {
        mayCallGetter: isCompiledModule,
        found: (item, members) =>
          !this.#exported.has(item) && Boolean(this.#exported.set(item, { ...place, path: members })),
      });
    }
    return this.#exported.get(value);
  }
}
