/** A seeded generator: a counter, scrambled. */
export class Random {
  #counter: number;

  constructor(seed: number) {
    this.#counter = mix(seed);
  }

  below(limit: number) {
    return mix(this.#counter++) % limit;
  }

  between(least: number, most: number) {
    return least + this.below(most - least + 1);
  }

  chance(probability: number) {
    return this.below(10_000) < probability * 10_000;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }
}

export function mix(...numbers: number[]) {
  let hash = 0x2545f491;
  for (const number of numbers) {
    hash = Math.imul(hash ^ number, 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
    hash ^= hash >>> 13;
  }
  return hash >>> 0;
}
