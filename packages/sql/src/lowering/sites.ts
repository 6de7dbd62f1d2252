// A DataFrame is lowered again for each action and each later use. Here is what must be the same every time.
import { CallSite } from "../errors.ts";
import type { Source } from "../execution/contract.ts";
import type { Expression } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";

/** One place in a program. It lasts as long as the objects by which it is found. */
export class Site {
  readonly #byObject = new WeakMap<object, Site>();
  readonly #byName = new Map<string, Site>();
  seed?: bigint;
  /** Its input's numbered rows, and the place of each column in them. */
  numbered?: { source: Source; places: ReadonlyMap<string, number> };

  within(key: object | string): Site {
    const known = typeof key === "string" ? this.#byName.get(key) : this.#byObject.get(key);
    if (known) return known;
    const site = new Site();
    if (typeof key === "string") this.#byName.set(key, site);
    else this.#byObject.set(key, site);
    return site;
  }
}

const ROOT = new Site();

/** The relation that is being lowered. */
export interface Occasion {
  /** The keys of its site. */
  path: (object | string)[];
  /** The call of the DataFrame's method that made it. */
  author?: CallSite;
  /** How many names had been looked up before its input was lowered. */
  lookUpsBefore: number;
}

export const siteAt = (path: Occasion["path"]): Site => path.reduce<Site>((site, key) => site.within(key), ROOT);

export const occasionOf = (relation: Relation, lookUpsBefore: number): Occasion => ({
  path: [relation],
  author: relation.at instanceof CallSite ? relation.at : undefined,
  lookUpsBefore,
});

/** As in Spark, `F.rand()` has one seed wherever it is used, and `F.expr("rand()")` has one for each DataFrame. */
export function seedOf(
  call: Expression,
  { occasion, instance }: { occasion: Occasion; instance: Occasion["path"] },
): bigint {
  const { author } = occasion;
  const site = siteAt([call, ...(call.at && author ? [author] : []), ...instance]);
  // Wide, so that no two runs make the same UUIDs.
  return (site.seed ??= crypto.getRandomValues(new BigInt64Array(1))[0] >> 1n);
}
