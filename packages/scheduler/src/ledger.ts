import type { AccumulatorUpdate } from "#plan";

/** Where additions were made. A shuffle's writer comes just before its node, and a job's sink just after its root. */
type Site = number;
export const writerSite = (shuffle: number): Site => shuffle * 3;
export const nodeSite = (node: number): Site => node * 3 + 1;
export const resultSite = (root: number): Site => root * 3 + 2;

/** What the latest computation of each partition, at each site, added to an action's accumulators. */
export class Ledger {
  readonly #sites = new Map<Site, Map<number, AccumulatorUpdate[]>>();

  get isEmpty(): boolean {
    return this.#sites.size === 0;
  }

  clear(site: Site, partition: number): void {
    this.#sites.get(site)?.delete(partition);
  }

  set(site: Site, update: AccumulatorUpdate): void {
    const partitions = this.#sites.get(site) ?? new Map<number, AccumulatorUpdate[]>();
    const others = partitions.get(update.partition)?.filter(({ accumulator }) => accumulator !== update.accumulator);
    this.#sites.set(site, partitions.set(update.partition, [...(others ?? []), update]));
  }

  inOrder(): AccumulatorUpdate[] {
    const byKey = <T>(map: Map<number, T>): T[] => [...map].sort(([a], [b]) => a - b).map(([, value]) => value);
    return byKey(this.#sites).flatMap(byKey).flat();
  }
}
