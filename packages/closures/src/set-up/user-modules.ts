import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { vitestModules } from "#base";
import { positionOf, withDebugger } from "../driver/inspector.ts";
import { installedPackageOf } from "../driver/modules.ts";
import { isLoadedModule, loadedFilesOf, moduleCache } from "../driver/package-index.ts";
import { isOwnFile, knownScripts, packageFolderOf, sourceOf } from "../driver/scripts.ts";
import { tryParse } from "../driver/syntax.ts";
import { type Mention, mentionsIn, possibleMention } from "./mentions.ts";

const SPECIFIER = /(?:\bfrom|\bimport|require\w*|import__)\s*\(?\s*["'`]([^"'`$\s]+)/gi;

export interface Import {
  specifier: string;
  folder: string;
}

/** One of the user's modules that imports packages. It is parsed only if tasks use one of them. */
export class UserModule {
  readonly file: string;
  readonly imports: Import[] = [];
  readonly #source: string;
  readonly #form: "module" | "script" | "line";
  #mentions: Mention[] | undefined;

  constructor(file: string | undefined, source: string, isModule: boolean) {
    this.file = file ?? path.join(process.cwd(), "[eval]");
    this.#source = source;
    this.#form = isModule ? "module" : file && moduleCache()[file] ? "script" : "line";
    for (const specifier of new Set(Array.from(source.matchAll(SPECIFIER), match => match[1]))) {
      const folder = !isBuiltin(specifier) && installedPackageOf(specifier, this.file)?.folder;
      if (folder) this.imports.push({ specifier, folder });
    }
  }

  mentionsOf(folder: string): Mention[] {
    const specifiers = this.imports.filter(item => item.folder === folder).map(item => item.specifier);
    if (specifiers.length === 0) return [];
    return (this.#mentions ??= this.#read()).filter(({ specifier }) => specifiers.includes(specifier));
  }

  #read(): Mention[] {
    const tree = tryParse(this.#source, this.#form === "module" ? "module" : "script");
    const mentions = tree ? mentionsIn(tree, this.#source, this.file) : [];
    if (tree && this.#form !== "line") return mentions;
    // A REPL's later lines use this one's variables, and an unknown runner's modules may be gone once they have run.
    return [...mentions, ...this.imports.map(({ specifier }) => possibleMention(this.file, specifier))];
  }
}

/** Whether an installed package sets another up as it loads, as a team's own package of utilities may. */
export function setsUpOnLoad(folder: string, other: string, otherName: string): boolean {
  return loadedFilesOf(folder).some(file => {
    const source = /\.[cm]?js$/.test(file) ? fs.readFileSync(file, "utf8") : "";
    const mentions = source.includes(otherName)
      ? new UserModule(file, source, isLoadedModule(file)).mentionsOf(other)
      : [];
    return mentions.some(({ kind, within }) => kind === "setUp" && within.length === 0);
  });
}

let marks = 0;

/** V8 numbers scripts as it compiles them, so two marks with consecutive numbers have none between them. */
const newMark = (): object => vm.runInThisContext(`() => ${marks++}`);
const numberOf = (mark: object): number => Number(positionOf(mark)!.scriptId);

/** The user's modules that have been loaded, as far as they import packages. */
export class UserModules {
  readonly all: UserModule[] = [];
  readonly #seen = new Set<string>();
  readonly #compiledByVitest = new Set<string | undefined>();
  #mark: object | undefined;
  #mayHaveGrown = true;

  /** Listing scripts takes milliseconds, so this notes whether any was compiled since `pause`. */
  resume(): void {
    if (!this.#mark) return;
    const now = newMark();
    this.#mayHaveGrown ||= numberOf(now) !== numberOf(this.#mark) + 1;
    this.#mark = undefined;
  }

  pause(): void {
    this.#mark = newMark();
  }

  update(): void {
    if (!this.#mayHaveGrown) return;
    this.#mayHaveGrown = false;
    // V8 may have forgotten these, as it does any script that left no function behind.
    for (const { file, code } of vitestModules() ?? []) {
      this.#add(file, file, true, () => code);
      this.#compiledByVitest.add(file);
    }
    withDebugger(() => {
      for (const script of knownScripts()) {
        const isUsers = script.url && !script.url.startsWith("node:");
        if (isUsers) this.#add(script.id, script.file, script.isModule, () => sourceOf(script));
      }
    });
    // V8 forgets a CommonJS module that left no function behind.
    for (const file of Object.keys(moduleCache())) {
      if (/\.[cm]?[jt]sx?$/.test(file)) this.#add(file, file, false, () => fs.readFileSync(file, "utf8"));
    }
  }

  #add(key: string, file: string | undefined, isModule: boolean, read: () => string): void {
    if (this.#seen.has(key) || this.#compiledByVitest.has(file)) return;
    this.#seen.add(key);
    if (packageFolderOf(file) || isOwnFile(file)) return;
    let source: string;
    try {
      source = read();
    } catch {
      // The script has been collected, or the file removed.
      return;
    }
    if (file) this.#seen.add(file);
    const module = new UserModule(file, source, isModule);
    if (module.imports.length > 0) this.all.push(module);
  }
}
