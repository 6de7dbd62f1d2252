// The compiler starts from the most hopeful view of each site: no object is needed whole, no variable changes in a
// branch, every loop unrolls. Where the code shows otherwise it notes that here, and begins again. Notes are never
// taken back, so this ends.
import { type Layout, NEVER, widen } from "./layout.ts";
import type { Site } from "./value.ts";

export type Finding =
  /** Something needs the real object, or its identity. */
  | "escapes"
  /** The object is changed after it has been made. */
  | "changes"
  /** The array grows or shrinks, or is assigned at an index that is not known. */
  | "needsMemory"
  /** The array grows, and is kept in a variable or in another array. */
  | "pooled"
  /** The variable or field is assigned in a branch or a loop. */
  | "needsHolder"
  /** The object starts empty, and is read under names that are not known, as a table of counts is. */
  | "isTable"
  /** The loop cannot be unrolled. */
  | "staysRolled"
  /** The branch cannot be compiled, so a record that takes it is left to the user's function. */
  | "leftOut"
  /** The captured value differs from one task to the next. */
  | "varies"
  /** Its guard has failed too often, so the code should do without that guess. */
  | "misses";

/** Thrown to give up an attempt that a new finding has made pointless. */
export const BEGIN_AGAIN: symbol = Symbol("begin again");

export class Decisions {
  /** Whether anything has been noted since this was last cleared, which makes the attempt's code wrong. */
  areNew = false;
  readonly #findings = new Set<string>();
  readonly #leaders = new Map<Site, Site>();
  readonly #layouts = new Map<Site, Layout>();

  /** `lasting` holds findings from running earlier code, which do not depend on the attempt. */
  constructor(lasting: Iterable<[Site, Finding]> = []) {
    for (const [site, finding] of lasting) this.#findings.add(`${finding} ${site}`);
  }

  has(site: Site, finding: Finding): boolean {
    return this.#findings.has(`${finding} ${site}`);
  }

  note(sites: Site[], ...findings: Finding[]): void {
    const before = this.#findings.size;
    for (const site of sites) for (const finding of findings) this.#findings.add(`${finding} ${site}`);
    this.areNew ||= this.#findings.size > before;
  }

  /** One site that stands for all that have been joined with this one. */
  leaderOf(site: Site): Site {
    const next = this.#leaders.get(site);
    return next === undefined ? site : this.leaderOf(next);
  }

  join(sites: Site[]): void {
    const [leader, ...others] = new Set(sites.map(site => this.leaderOf(site)));
    for (const other of others) this.#leaders.set(other, leader);
    this.areNew ||= others.length > 0;
  }

  layoutAt(site: Site): Layout {
    return this.#layouts.get(site) ?? NEVER;
  }

  widen(site: Site, by: Layout): Layout {
    const wider = widen(this.layoutAt(site), by);
    this.areNew ||= wider !== this.layoutAt(site);
    this.#layouts.set(site, wider);
    return wider;
  }
}
