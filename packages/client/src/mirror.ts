import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { type BuildFailure, build, type Plugin } from "esbuild";
import { getTsconfig } from "get-tsconfig";
import { Header, Pack, ReadEntry } from "tar";
import { HibanaError, locatePackage } from "#base";

const packageNameOf = (specifier: string): string | undefined =>
  /^(@[^/]+\/)?[^./#@:][^/:]*(?=\/|$)/.exec(specifier)?.[0];

/**
 * A copy of all that a program needs, each file at its own path below `root`. Nothing is bundled or rewritten, so on
 * the cluster its imports, relative paths and stack traces are what they are here.
 */
export class Mirror {
  readonly root: string;
  /** Packages that are not copied. */
  readonly #installed: Set<string>;
  readonly #copied = new Set<string>();
  /** They exist only in the archive, since to make one needs a privilege on Windows. */
  readonly #links = new Map<string, string>();

  static nameOf(file: string): string {
    const absolute = path.resolve(file);
    return path.relative(path.parse(absolute).root, absolute).split(path.sep).join("/");
  }

  constructor(root: string, external: string[]) {
    this.root = root;
    this.#installed = new Set(["hibana", ...external]);
  }

  async addProgram(entry: string): Promise<void> {
    const packages = new Set<string>();
    for (const file of await this.#traceImports(entry, packages)) {
      await this.#copy(file);
      await this.#copyManifestAbove(path.dirname(file));
    }
    for (const folder of packages) await this.#addPackage(folder, packages);
    const tsconfig = getTsconfig(path.dirname(entry));
    // Written out in full, since what it extends is not copied.
    if (tsconfig) fs.writeFileSync(this.#prepare(tsconfig.path), JSON.stringify(tsconfig.config));
  }

  async addData(file: string): Promise<void> {
    if (!fs.existsSync(file)) throw new HibanaError(`There is no file ${path.resolve(file)} to upload.`);
    await this.#copy(path.resolve(file));
  }

  async pack(archive: string): Promise<void> {
    const tar = new Pack({ cwd: this.root, portable: true }).add(".");
    for (const [name, target] of this.#links) {
      const linkpath = path.posix.relative(path.posix.dirname(`/${name}`), `/${target}`);
      const link = new ReadEntry(new Header({ type: "SymbolicLink", path: name, linkpath, size: 0, mode: 0o777 }));
      tar.add(link);
      link.end();
    }
    await pipeline(tar.end(), fs.createWriteStream(archive));
  }

  /** Returns the program's own modules, and adds the folders of the packages that they import to `packages`. */
  async #traceImports(entry: string, packages: Set<string>): Promise<string[]> {
    const stopAtPackages: Plugin = {
      name: "packages",
      setup: ({ onResolve }) =>
        onResolve({ filter: /^[^.]/ }, ({ path: specifier, resolveDir }) => {
          const name = packageNameOf(specifier);
          if (!name || isBuiltin(specifier)) return undefined;
          const folder = this.#installed.has(name) ? undefined : locatePackage(name, resolveDir);
          if (folder) packages.add(folder);
          return folder || this.#installed.has(name) ? { external: true } : undefined;
        }),
    };
    const { metafile } = await build({
      entryPoints: [entry],
      absWorkingDir: path.dirname(entry),
      outdir: this.root,
      bundle: true,
      write: false,
      metafile: true,
      platform: "node",
      format: "esm",
      loader: { ".node": "empty" },
      logLevel: "silent",
      plugins: [stopAtPackages],
    }).catch(({ errors: [{ text, location }] }: BuildFailure) => {
      const place = location ? `${path.resolve(path.dirname(entry), location.file)}:${location.line}` : entry;
      const advice = text.startsWith("Could not resolve") ? " Install it, or name it with --external." : "";
      throw new HibanaError(`${place}: ${text}.${advice}`);
    });
    return Object.keys(metafile.inputs)
      .map(file => path.resolve(path.dirname(entry), file))
      .filter(file => fs.existsSync(file));
  }

  /** Copies a package whole, since it may load any of its files, and adds those that it depends on to `packages`. */
  async #addPackage(found: string, packages: Set<string>): Promise<void> {
    const folder = fs.realpathSync(found);
    if (folder !== found) this.#links.set(Mirror.nameOf(found), Mirror.nameOf(folder));
    await this.#copy(folder, file => !["node_modules", ".git"].includes(path.relative(folder, file)));
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    const needed = { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies };
    for (const name of Object.keys(needed)) {
      const dependency = this.#installed.has(name) ? undefined : locatePackage(name, folder);
      if (dependency) packages.add(dependency);
    }
  }

  /** The nearest package.json says whether a .js file is a module, and what its `#` imports mean. */
  async #copyManifestAbove(folder: string): Promise<void> {
    const manifest = path.join(folder, "package.json");
    if (fs.existsSync(manifest)) await this.#copy(manifest);
    else if (path.dirname(folder) !== folder) await this.#copyManifestAbove(path.dirname(folder));
  }

  async #copy(file: string, filter?: (file: string) => boolean): Promise<void> {
    if (this.#copied.has(file)) return;
    this.#copied.add(file);
    await fs.promises.cp(file, this.#prepare(file), { recursive: true, dereference: true, filter }).catch(error => {
      throw new HibanaError(`Cannot upload ${file}: ${error.message}.`);
    });
  }

  #prepare(file: string): string {
    const target = path.join(this.root, Mirror.nameOf(file));
    fs.mkdirSync(path.dirname(target), { recursive: true });
    return target;
  }
}
