/**
 * Carries what a program has set up in its packages to the slots.
 *
 * No statement of the user's is run again. What travels is the effect: a process of its own loads the package afresh
 * and pictures all that its exports reach, through properties and through the variables of functions (`picture.ts`).
 * The driver compares its own copy with that (`comparison.ts`). The differences are shipped as any captured value is,
 * except that the package's own objects go by their place in the picture. A slot applies them to its copy, and takes
 * them back before a task that has other ones (`slot-state.ts`). So it does not matter where the set-up was written,
 * how its arguments were computed, or what the slot ran before.
 *
 * That costs a process, so it is done only for a package that tasks use and that the user's modules seem to do more
 * with than call it for results (`mentions.ts`).
 *
 * What a task itself sets up cannot be taken back. It leaves a mark on its slot, which then runs only stages that
 * would leave that mark too.
 */
import path from "node:path";
import { escapeRegExp, HibanaError, remembered } from "#base";
import { digest } from "../driver/digest.ts";
import { Refusal, type Visit } from "../driver/graph.ts";
import type { PackageArchives } from "../driver/package-archives.ts";
import { loadedFilesOf } from "../driver/package-index.ts";
import { originOf, scriptOf } from "../driver/scripts.ts";
import { type Addition, builtInAdditions, isNew } from "./built-in-additions.ts";
import { Comparison, type Difference } from "./comparison.ts";
import { freshPicture } from "./fresh-packages.ts";
import { type Mention, possibleMention } from "./mentions.ts";
import { type Change, isSameChange } from "./parts.ts";
import { setsUpOnLoad, UserModules } from "./user-modules.ts";
import { SET_UP_CURE, type SetUpView } from "./view.ts";

export interface ChangeRoot {
  value: Change;
  label: string;
}

/** What a shipment holds. */
export interface Contents {
  folders: Set<string>;
  /** Of the user's functions. */
  texts(): string[];
}

/** The set-up that a shipment's own functions do, or count on others of their job to do. */
export interface TaskSetUp {
  /** The folders of the packages that they set up. */
  done: Set<string>;
  /** Whether any of that is outside `sc.resource`, and so may differ with the values that they capture. */
  isInFunctions: boolean;
  /** Names the rest. */
  resources: string[];
  /** For each package whose set-up did not travel, the error for a job that does not repeat it. */
  needed: Map<string, HibanaError>;
}

/** What has been found out about one package. */
interface Found {
  folder: string;
  mentions: Mention[];
  comparison: Comparison;
  differences: Difference[];
}

const DECORATOR_CURE =
  'Apply them in sc.setup, as in sc.setup(() => { IsEmail()(User.prototype, "email"); }), or declare the class inside the function that runs in the task.';

export class SetUpTracker {
  readonly #archives: PackageArchives;
  readonly #modules = new UserModules();
  /** The packages that tasks have been sent. */
  readonly #used = new Set<string>();
  /** The texts of the functions that have been shipped, which do in a task whatever they do. */
  readonly #inTasks = new Set<string>();
  readonly #inSetUp = new Set<string>();
  readonly #usedInSetUp = new Set<string>();
  /** For each package, the files in which its decorators are applied. */
  readonly #decorating = new Map<string, Set<string>>();
  /** What packages have added to built-ins. Their state is out of sight, so these are not carried. */
  #polyfills: Addition[] = [];
  readonly #madeBySetUp: Change[] = [];
  readonly #refusals = new Map<string, HibanaError>();
  /** Refusals that do not hold for a job whose tasks repeat the set-up. */
  readonly #leftToTasks = new Map<string, HibanaError>();
  readonly #comparisons = new Map<string, Comparison | HibanaError>();
  readonly #setsUpOnLoad = new Map<string, boolean>();
  readonly #plugins = new Map<string, string[]>();

  constructor(archives: PackageArchives) {
    this.#archives = archives;
  }

  /** Call it before anything else of a capture. */
  begin(): void {
    this.#modules.resume();
  }

  /** Call it last. */
  end(): void {
    if (this.#used.size > 0) this.#modules.pause();
  }

  /** Takes note of a shipment's packages and functions. */
  note({ folders, texts }: Contents, isSetUp: boolean): void {
    if (folders.size === 0) return;
    const reached = this.#archives.foldersReachedFrom(folders);
    for (const folder of reached) this.#used.add(folder);
    for (const folder of isSetUp ? reached : []) this.#usedInSetUp.add(folder);
    for (const text of texts()) (isSetUp ? this.#inSetUp : this.#inTasks).add(text);
  }

  /**
   * Throws if a shipment needs set-up that the last `take` had to leave out. `classes` are all that tasks have been
   * sent, or are about to be.
   */
  requireShipped({ folders, texts }: Contents, classes: () => object[]): void {
    for (const { label, change, script } of this.#polyfills) {
      const use = new RegExp(`\\.${escapeRegExp(String(change.key))}(?![\\w$])`);
      if (this.#usedInSetUp.has(script.packageFolder!) || !texts().some(text => use.test(text))) continue;
      const cure = "Load it with `await sc.setup(() => import(…))`, which does so on the driver now and in every slot.";
      throw this.#refusal(script.packageFolder!, `It has added ${label}, which a function uses.`, cure);
    }
    if (this.#refusals.size + this.#decorating.size === 0) return;
    for (const folder of this.#archives.foldersReachedFrom(folders)) {
      if (this.#refusals.has(folder)) throw this.#refusals.get(folder);
      const files = this.#decorating.get(folder);
      if (files && classes().some(made => files.has(scriptOf(made)?.file ?? "")))
        throw this.#refusal(folder, "Its decorators have left metadata on the driver only.", DECORATOR_CURE);
    }
  }

  /** Call it after `take`. Gives nothing if a shipment's functions neither set a package up nor need others to. */
  taskSetUpOf({ folders, texts }: Contents): TaskSetUp | undefined {
    const candidates = [...folders].flatMap(folder =>
      this.#modules.all
        .flatMap(module => module.mentionsOf(folder))
        .filter(({ kind, within }) => (kind === "setUp" || kind === "seed") && within.length > 0)
        .map(mention => ({ folder, ...mention })),
    );
    const shipped = new Set(candidates.length > 0 ? texts() : []);
    const own = candidates.filter(mention => this.#isWithin(mention, shipped));
    const reached = this.#leftToTasks.size > 0 ? new Set(this.#archives.foldersReachedFrom(folders)) : undefined;
    const needed = new Map([...this.#leftToTasks].filter(([folder]) => reached!.has(folder)));
    if (own.length + needed.size === 0) return undefined;
    return {
      done: new Set(own.map(({ folder }) => folder)),
      isInFunctions: own.some(({ isInResource }) => !isInResource),
      resources: own.filter(({ isInResource }) => isInResource).map(({ within }) => digest(within[0], 16)),
      needed,
    };
  }

  #refusal(folder: string, cause: string, cure: string): HibanaError {
    return new HibanaError(`Cannot ship the set-up of the package ${this.#archives.nameOf(folder)}. ${cause} ${cure}`);
  }

  #refuse(folder: string, cause: string): void {
    this.#refusals.set(folder, this.#refusal(folder, cause, SET_UP_CURE));
  }

  #isWithin({ within }: Mention, texts: Set<string>): boolean {
    return within.some(text => texts.has(text));
  }

  /** What the user's modules do with a package, and with others that may extend it. */
  #mentionsOf(folder: string, imported: Set<string>): Mention[] {
    const direct = (of: string): Mention[] =>
      this.#modules.all
        .flatMap(module => module.mentionsOf(of))
        .filter(mention => !this.#isWithin(mention, this.#inSetUp))
        .filter(mention => mention.kind === "setUp" || !this.#isWithin(mention, this.#inTasks));
    const setsUp = (other: string): boolean =>
      direct(other).length > 0 ||
      remembered(this.#setsUpOnLoad, `${other}\0${folder}`, () =>
        setsUpOnLoad(other, folder, this.#archives.nameOf(folder)),
      );
    const isExtended = [...imported].some(other => {
      const relation = other !== folder && this.#archives.relation(other, folder);
      return relation === "plugin" || (relation === "dependent" && imported.has(folder) && setsUp(other));
    });
    return [...direct(folder), ...(isExtended ? [possibleMention(folder, "")] : [])];
  }

  /** `folders` are a package and then its plugins. */
  #comparisonOf(folders: string[]): Comparison {
    const imports = this.#modules.all.flatMap(({ file, imports }) =>
      imports.filter(({ folder }) => folders.includes(folder)).map(({ specifier }) => ({ specifier, importer: file })),
    );
    const key = JSON.stringify([folders, ...new Set(imports.map(({ specifier }) => specifier))]);
    const comparison = remembered(this.#comparisons, key, () => {
      const loaded = folders.flatMap(loadedFilesOf);
      const request = { entries: loaded.slice(0, 1), imports, loaded: new Set(loaded) };
      try {
        return new Comparison(() => freshPicture(request));
      } catch (error) {
        // It is kept, or each action would start another process.
        if (error instanceof HibanaError) return error;
        throw error;
      }
    });
    if (comparison instanceof HibanaError) throw comparison;
    return comparison;
  }

  /** A plugin that installs itself as it loads is better loaded by the slot than taken apart and sent. */
  #compare(folder: string, imported: Set<string>): { comparison: Comparison; differences: Difference[] } {
    const folders = remembered(this.#plugins, folder, () => [folder]);
    const comparison = this.#comparisonOf(folders);
    const differences = comparison.differences();
    const plugins = differences
      .map(
        ({ change }) => scriptOf(change.kind === "property" ? change.descriptor?.value : change.value)?.packageFolder,
      )
      .filter(home => home !== undefined)
      .filter(home => imported.has(home) && !folders.includes(home) && this.#archives.declares(home, folder));
    if (plugins.length === 0) return { comparison, differences };
    folders.push(...new Set(plugins));
    return this.#compare(folder, imported);
  }

  /** Runs one step for one package. If the step is refused, gives nothing and notes why. */
  #attempt<Result>(folder: string, mentions: Mention[], step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof HibanaError)) throw error;
      const cause = error instanceof Refusal ? `It holds ${error.subject}.` : error.message;
      const setUps = mentions.filter(({ kind }) => kind === "setUp");
      const inTasks = setUps.filter(mention => this.#isWithin(mention, this.#inTasks));
      const isRepeated = ({ member }: Mention): boolean => inTasks.some(other => other.member === member);
      // With no sign of set-up, it is a connection or a cache that mere use has left.
      if (setUps.length === 0 ? holdsUsersFunction(error) : !setUps.every(isRepeated)) this.#refuse(folder, cause);
      else if (setUps.length > 0) this.#leftToTasks.set(folder, this.#refusal(folder, cause, SET_UP_CURE));
      return undefined;
    }
  }

  #findAll(): Found[] {
    if (this.#used.size === 0) return [];
    this.#modules.update();
    const imported = new Set(this.#modules.all.flatMap(module => module.imports.map(({ folder }) => folder)));
    return [...this.#used].flatMap((folder): Found[] => {
      const mentions = this.#mentionsOf(folder, imported);
      if (mentions.every(({ withinCallbacks }) => withinCallbacks.some(text => this.#inTasks.has(text)))) return [];
      const decorated = mentions.filter(({ kind }) => kind === "decorator").map(({ file }) => file);
      if (decorated.length > 0) this.#decorating.set(folder, new Set(decorated));
      if (mentions.some(({ kind }) => kind === "seed")) {
        this.#refuse(folder, "It has been given a seed, and the state of a random generator does not travel.");
        return [];
      }
      const compared = this.#attempt(folder, mentions, () => this.#compare(folder, imported));
      return compared ? [{ folder, mentions, ...compared }] : [];
    });
  }

  /** Ships the set-up of every package that tasks use, as it is now, or gives nothing if there is none. */
  take<Shipped>(ship: (roots: ChangeRoot[], view: SetUpView) => Shipped): Shipped | undefined {
    this.#refusals.clear();
    this.#leftToTasks.clear();
    this.#decorating.clear();
    const additions = builtInAdditions();
    this.#polyfills = additions.filter(addition => addition.script.packageFolder && isNew(addition));
    const own = additions.flatMap(({ script, change, label }) =>
      script.packageFolder ? [] : [{ value: change, label }],
    );
    // A package of which the program has loaded several files may be set up by that alone.
    const all = this.#findAll().filter(found => found.differences.length > 0 || found.comparison.files.length > 1);
    if (all.length + own.length === 0) return undefined;
    const view: SetUpView = {
      files: all.flatMap(({ comparison }) => comparison.files),
      folders: new Set(all.flatMap(({ folder }) => this.#plugins.get(folder)!)),
      locationOf: value => all.find(({ comparison }) => comparison.locationOf(value))?.comparison.locationOf(value),
    };
    const shipAll = (some: Found[]): Shipped =>
      ship([...own, ...some.flatMap(found => found.differences).map(rootOf)], view);
    try {
      return shipAll(all);
    } catch (error) {
      if (!(error instanceof HibanaError)) throw error;
      // If it is an addition to a built-in that cannot travel, this throws again.
      shipAll([]);
      return shipAll(all.flatMap(found => this.#whatTravels(found, shipAll)));
    }
  }

  /** All of a package's changes, or else those that `sc.setup` does not make in slots anyway, or else none. */
  #whatTravels(found: Found, shipAll: (some: Found[]) => unknown): Found[] {
    const isRepeated = ({ change }: Difference): boolean => this.#madeBySetUp.some(made => isSameChange(made, change));
    const rest = { ...found, differences: found.differences.filter(difference => !isRepeated(difference)) };
    for (const candidate of [found, rest]) {
      this.#refusals.delete(found.folder);
      this.#leftToTasks.delete(found.folder);
      if (this.#attempt(found.folder, found.mentions, () => shipAll([candidate]))) return [candidate];
    }
    return [];
  }

  /** Call it once a function given to `sc.setup` has run on the driver. `before` is what `changes` gave before that. */
  noteSetUpRan(before: Change[]): void {
    this.#madeBySetUp.push(...this.changes().filter(change => !before.some(other => isSameChange(other, change))));
  }

  changes(): Change[] {
    return this.#findAll().flatMap(({ differences }) => differences.map(({ change }) => change));
  }
}

/** Whether the way to what was refused leads through a function that the program has given to the package. */
function holdsUsersFunction(error: HibanaError): boolean {
  for (let at = error instanceof Refusal ? error.place : undefined; at; at = at.from) {
    const { value } = at as Partial<Visit>;
    if (typeof value === "function" && originOf(value) === "user") return true;
  }
  return false;
}

function rootOf({ change, location, isOutOfReach }: Difference): ChangeRoot {
  const last =
    change.kind === "variable" ? `$${change.name}` : change.kind === "property" ? `.${String(change.key)}` : "";
  const steps = [...location.steps, last].map(step => step.replace(/^\$/, " -> ").replace(/^[gs]et /, ""));
  const label = path.basename(location.file) + steps.join("");
  if (isOutOfReach)
    throw new HibanaError(`A function that a slot cannot enter, as an async one is, has changed ${label}.`);
  return { value: change, label };
}
