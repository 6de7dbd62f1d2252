import { HibanaError, type Partitioner, type Sink as SinkPlan, type WrittenBlock } from "#plan";
import { compareKeys, decodeRecords, describeRecord, hashPartition, mixBits } from "#records";
import { keyFunction, pushPartition } from "./compute.ts";
import type { Sink } from "./loop/segment.ts";
import type { Place } from "./parts.ts";
import { PartitionedWriter } from "./store/writers.ts";
import type { RunningTask } from "./task.ts";

type PartitionOf = (key: unknown) => number;

/** The first partition whose last key is not before the given one. */
export function rangePartitioner(bounds: unknown[], ascending: boolean): PartitionOf {
  return key => {
    let low = 0;
    for (let high = bounds.length; low < high; ) {
      const middle = (low + high) >> 1;
      const bound = bounds[middle];
      const [a, b] = ascending ? [key, bound] : [bound, key];
      if (typeof a === "string" && typeof b === "string" ? a > b : compareKeys(a, b) > 0) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

function moduloPartitions(result: unknown, key: unknown, partitions: number): number {
  const index = typeof result === "bigint" ? Number(result % BigInt(partitions)) : result;
  if (Number.isInteger(index)) return (((index as number) % partitions) + partitions) % partitions;
  throw new HibanaError(
    `The partition function gave ${describeRecord(result)} for the key ${describeRecord(key)}. It must give an integer.`,
  );
}

async function partitionerOf(
  task: RunningTask,
  partitioner: Exclude<Partitioner, { kind: "roundRobin" }>,
  partitions: number,
  scope: number,
): Promise<PartitionOf> {
  switch (partitioner.kind) {
    case "hash":
      return key => hashPartition(key, partitions);
    case "custom": {
      const fn = await keyFunction(task, partitioner.fn, scope, "partitionBy");
      return key => moduloPartitions(fn(key), key, partitions);
    }
    case "range": {
      const search = rangePartitioner(decodeRecords(partitioner.bounds, task.classes), partitioner.ascending);
      const keyFn = partitioner.keyFn && (await keyFunction(task, partitioner.keyFn, scope, "sortByKey"));
      return keyFn ? key => search(keyFn(key)) : search;
    }
  }
}

class KeyedSink {
  readonly label = "A shuffle by key";
  readonly #writer: PartitionedWriter;
  readonly #partitionOf: PartitionOf;

  constructor(writer: PartitionedWriter, partitionOf: PartitionOf) {
    this.#writer = writer;
    this.#partitionOf = partitionOf;
  }

  addPair(key: unknown, value: unknown): void {
    this.#writer.part(this.#partitionOf(key)).addPair(key, value);
  }
}

/** Deals records out in turn, from a start that depends only on the partition, so that a retry deals them alike. */
function roundRobinSink(writer: PartitionedWriter, partition: number, partitions: number): Sink {
  let next = (mixBits(partition) >>> 0) % partitions;
  const add = (record: unknown): void => {
    writer.part(next).add(record);
    next = next + 1 === partitions ? 0 : next + 1;
  };
  return { form: { takes: "records" }, key: "roundRobin", target: { add } };
}

export async function writeShuffle(
  task: RunningTask,
  place: Place,
  { shuffle, partitions, partitioner }: SinkPlan & { kind: "shuffle" },
): Promise<WrittenBlock> {
  const { block, writer: file } = task.createBlock(`shuffle-${shuffle}-${place.partition}`, partitions);
  const writer = new PartitionedWriter(file, partitions, task.classes);
  if (partitioner.kind === "roundRobin") {
    await pushPartition(task, place, roundRobinSink(writer, place.partition, partitions));
  } else {
    const partitionOf = await partitionerOf(
      task,
      partitioner,
      partitions,
      task.accumulators.open(shuffle, place.partition),
    );
    await pushPartition(task, place, {
      form: { takes: "pairs" },
      key: "shuffle",
      target: new KeyedSink(writer, partitionOf),
    });
  }
  writer.finish();
  task.metrics.records = file.records;
  return { block, bytes: file.bytes, records: file.records, digest: file.digest };
}
