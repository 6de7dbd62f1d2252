import type { CachedRdd, EngineEvent, ExecutorId, NodeId, NodeSummary } from "#plan";

type BlockEvent = Extract<EngineEvent, { type: "block-cached" | "block-dropped" }>;

interface Cache {
  node: NodeSummary;
  evictions: number;
  /** The size of each block, by executor and partition. */
  blocks: Map<ExecutorId, Map<number, { bytes: number; records: number }>>;
}

function summarize({ node, evictions, blocks }: Cache): CachedRdd {
  const cached = new Map<number, number>();
  const executors = Array.from(blocks, ([executor, held]) => {
    const total = { executor, blocks: held.size, bytes: 0, records: 0 };
    for (const [partition, { bytes, records }] of held) {
      cached.set(partition, records);
      total.bytes += bytes;
      total.records += records;
    }
    return total;
  });
  const { id, label, callSite, name, cache: policy, partitions } = node;
  const records = [...cached.values()].reduce((sum, count) => sum + count, 0);
  return {
    node: id,
    label,
    callSite,
    name,
    policy,
    partitions,
    cachedPartitions: cached.size,
    records,
    evictions,
    executors,
  };
}

/** Adds up the events of single blocks into a summary of each persisted RDD. */
export class CacheCensus {
  readonly #caches = new Map<NodeId, Cache>();
  readonly #changed = new Set<Cache>();

  /** `describe` is asked about a node that has no block yet. */
  observe(event: BlockEvent, describe: (node: NodeId) => NodeSummary | undefined): void {
    const known = this.#caches.get(event.node);
    const node = (known?.blocks.size ? undefined : describe(event.node)) ?? known?.node;
    if (!node) return;
    const cache: Cache = known ?? { node, evictions: 0, blocks: new Map() };
    cache.node = node;
    this.#caches.set(node.id, cache);
    this.#changed.add(cache);
    const held = cache.blocks.get(event.executor) ?? new Map();
    cache.blocks.set(event.executor, held);
    if (event.type === "block-cached") held.set(event.partition, { bytes: event.bytes, records: event.records });
    else {
      held.delete(event.partition);
      if (held.size === 0) cache.blocks.delete(event.executor);
      if (event.cause === "evicted") cache.evictions++;
    }
  }

  rename(node: NodeId, name: string): void {
    const cache = this.#caches.get(node);
    if (!cache) return;
    cache.node = { ...cache.node, name };
    this.#changed.add(cache);
  }

  /** Those that have changed since the last call. */
  takeChanges(): CachedRdd[] {
    const changed = [...this.#changed];
    this.#changed.clear();
    for (const { node, blocks } of changed) if (blocks.size === 0) this.#caches.delete(node.id);
    return changed.map(summarize);
  }
}
