import { HibanaError, type Partitioner, type Sink as SinkPlan, type WrittenBlock } from "#plan";
import { compareKeys, decodeRecords, describeRecord, hashPartition, mixBits } from "#records";
import { keyFunction, pushPartition } from "./compute.ts";
import type { Sink } from "./loop/segment.ts";
import type { Place } from "./parts.ts";
import { CLUSTER_SAMPLE_KEYS, CLUSTERS, Clusters, leadingPart } from "./sort/clusters.ts";
import { PartitionedWriter } from "./store/writers.ts";
import type { RunningTask } from "./task.ts";

type ShufflePlan = SinkPlan & { kind: "shuffle" };

const LABEL = "A shuffle by key";

class HashSink {
  readonly label = LABEL;
  readonly #writer: PartitionedWriter;
  readonly #partitions: number;

  constructor(writer: PartitionedWriter, partitions: number) {
    this.#writer = writer;
    this.#partitions = partitions;
  }

  addPair(key: unknown, value: unknown): void {
    this.#writer.part(hashPartition(key, this.#partitions)).addPair(key, value);
  }
}

/** Sends each pair to the first partition whose last key is not before its own. Equal keys keep their order. */
class RangeSink {
  readonly label = "sortByKey";
  readonly #writer: PartitionedWriter;
  readonly #bounds: unknown[];
  readonly #ascending: boolean;
  readonly #keyFn: ((key: unknown) => unknown) | undefined;
  #sample: (string | number)[] | undefined;
  #clusters: Clusters | undefined;

  constructor(
    writer: PartitionedWriter,
    bounds: unknown[],
    ascending: boolean,
    keyFn: ((key: unknown) => unknown) | undefined,
    clustered: boolean,
  ) {
    this.#writer = writer;
    this.#bounds = bounds;
    this.#ascending = ascending;
    this.#keyFn = keyFn;
    this.#sample = clustered ? [] : undefined;
  }

  addPair(key: unknown, value: unknown): void {
    const sortKey = this.#keyFn ? this.#keyFn(key) : key;
    this.#writer.part(this.#partitionOf(sortKey), this.#clusters?.of(sortKey)).addPair(key, value);
    if (this.#sample?.push(leadingPart(sortKey)) !== CLUSTER_SAMPLE_KEYS) return;
    this.#writer.flush();
    this.#clusters = new Clusters(this.#sample);
    this.#sample = undefined;
  }

  #partitionOf(key: unknown): number {
    const bounds = this.#bounds;
    let low = 0;
    for (let high = bounds.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.#ascending ? isAfter(key, bounds[middle]) : isAfter(bounds[middle], key)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function isAfter(a: unknown, b: unknown): boolean {
  if (typeof a !== "string" || typeof b !== "string") return compareKeys(a, b) > 0;
  // The first characters mostly decide, without a call into V8.
  const difference = a === "" || b === "" ? 0 : a.charCodeAt(0) - b.charCodeAt(0);
  return difference === 0 ? a > b : difference > 0;
}

function moduloPartitions(result: unknown, key: unknown, partitions: number): number {
  const index = typeof result === "bigint" ? Number(result % BigInt(partitions)) : result;
  if (Number.isInteger(index)) return (((index as number) % partitions) + partitions) % partitions;
  throw new HibanaError(
    `The partition function gave ${describeRecord(result)} for the key ${describeRecord(key)}. It must give an integer.`,
  );
}

/** Deals records out in turn, from a start that depends only on the partition, so that a retry deals them alike. */
function roundRobin(writer: PartitionedWriter, partition: number, partitions: number): (record: unknown) => void {
  let next = (mixBits(partition) >>> 0) % partitions;
  return record => {
    writer.part(next).add(record);
    next = next + 1 === partitions ? 0 : next + 1;
  };
}

/** With more partitions than clusters, each frame already holds a narrow range of keys. */
const isClustered = (partitioner: Partitioner, partitions: number): boolean =>
  partitioner.kind === "range" && partitions < CLUSTERS;

async function shuffleSink(
  task: RunningTask,
  partition: number,
  { shuffle, partitions, partitioner }: ShufflePlan,
  writer: PartitionedWriter,
): Promise<Sink> {
  const scope = task.accumulators.open(shuffle, partition);
  const ofPairs = (target: object): Sink => ({ form: { takes: "pairs" }, key: partitioner.kind, target });
  switch (partitioner.kind) {
    case "roundRobin":
      return {
        form: { takes: "records" },
        key: partitioner.kind,
        target: { add: roundRobin(writer, partition, partitions) },
      };
    case "hash":
      return ofPairs(new HashSink(writer, partitions));
    case "custom": {
      const fn = await keyFunction(task, partitioner.fn, scope, "partitionBy");
      const addPair = (key: unknown, value: unknown): void =>
        writer.part(moduloPartitions(fn(key), key, partitions)).addPair(key, value);
      return ofPairs({ label: LABEL, addPair });
    }
    case "range": {
      const bounds = decodeRecords(partitioner.bounds, task.classes);
      const keyFn = partitioner.keyFn && (await keyFunction(task, partitioner.keyFn, scope, "sortByKey"));
      return ofPairs(new RangeSink(writer, bounds, partitioner.ascending, keyFn, isClustered(partitioner, partitions)));
    }
  }
}

export async function writeShuffle(task: RunningTask, place: Place, plan: ShufflePlan): Promise<WrittenBlock> {
  const { shuffle, partitions, partitioner } = plan;
  const { block, writer: file } = task.createBlock(`shuffle-${shuffle}-${place.partition}`, partitions);
  const writer = new PartitionedWriter(
    file,
    partitions,
    task.classes,
    isClustered(partitioner, partitions) ? CLUSTERS : 1,
  );
  await pushPartition(task, place, await shuffleSink(task, place.partition, plan, writer));
  writer.finish();
  task.metrics.records = file.records;
  return { block, bytes: file.bytes, records: file.records, digest: file.digest };
}
