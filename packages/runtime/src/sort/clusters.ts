// A sort ends by reading its records in an order that has nothing to do with where they lie, which misses the
// processor's cache on every one. If the map side puts neighbouring keys in the same frames, those reads stay near
// each other. Only speed depends on how well this is done, so long as equal keys get the same cluster.

/** A power of two. */
export const CLUSTERS = 128;

/** How many keys the clusters are cut from. Smaller inputs fit the cache as they are. */
export const CLUSTER_SAMPLE_KEYS = 4096;

/** The first string or number within a key. */
export function leadingPart(key: unknown): string | number {
  if (typeof key === "string" || typeof key === "number") return key;
  if (Array.isArray(key)) return leadingPart(key[0]);
  return typeof key === "bigint" || key instanceof Date ? Number(key) : 0;
}

const codeAt = (text: string, index: number): number => (index < text.length ? text.charCodeAt(index) : 0);

export class Clusters {
  /** How many characters the sampled strings have in common. */
  readonly #skipped: number;
  /** The least position in each cluster. */
  readonly #starts: Float64Array;

  constructor(sample: (string | number)[]) {
    const strings = sample.filter(part => typeof part === "string");
    let common = strings[0]?.length ?? 0;
    for (const text of strings) while (!text.startsWith(strings[0].slice(0, common))) common--;
    this.#skipped = common;
    const positions = Float64Array.from(sample, part => this.#position(part)).sort();
    this.#starts = Float64Array.from(
      { length: CLUSTERS },
      (_, i) => positions[Math.floor((i * sample.length) / CLUSTERS)],
    );
  }

  #position(part: string | number): number {
    if (typeof part === "number") return part;
    const at = this.#skipped;
    return codeAt(part, at) * 2 ** 32 + codeAt(part, at + 1) * 2 ** 16 + codeAt(part, at + 2);
  }

  of(key: unknown): number {
    const position = this.#position(leadingPart(key));
    const starts = this.#starts;
    let cluster = 0;
    // Written without a branch, which random keys would mispredict half the time.
    for (let half = CLUSTERS >> 1; half > 0; half >>= 1) cluster += half & -+(starts[cluster + half] <= position);
    return cluster;
  }
}
