import { describeRecord, HibanaError } from "#base";
import type { Sink as SinkPlan, WrittenBlock } from "#plan";
import { decodeRecords, hashPartition, mixBits } from "#records";
import { keyFunction, pushPartition } from "./compute.ts";
import type { Sink } from "./loop/segment.ts";
import type { Place } from "./parts.ts";
import { Ranges } from "./sort/ranges.ts";
import { PartitionedWriter } from "./store/writers.ts";
import type { RunningTask } from "./task.ts";

type ShufflePlan = SinkPlan & { kind: "shuffle" };

const LABEL = "A shuffle by key";

class HashSink {
  readonly label = LABEL;
  readonly #writer: PartitionedWriter;
  readonly #partitions: number;
  readonly #slices: number;

  constructor(writer: PartitionedWriter, parts: number, slices: number) {
    this.#writer = writer;
    this.#partitions = (parts / slices) | 0;
    this.#slices = slices;
  }

  addPair(key: unknown, value: unknown): void {
    const place = hashPartition(key, this.#partitions * this.#slices);
    const slice = (place / this.#partitions) | 0;
    this.#writer.part((place % this.#partitions) * this.#slices + slice).addPair(key, value);
  }
}

class RangeSink {
  readonly label = "sortByKey";
  readonly #writer: PartitionedWriter;
  readonly #ranges: Ranges;
  readonly #keyFn: ((key: unknown) => unknown) | undefined;

  constructor(writer: PartitionedWriter, ranges: Ranges, keyFn: ((key: unknown) => unknown) | undefined) {
    this.#writer = writer;
    this.#ranges = ranges;
    this.#keyFn = keyFn;
  }

  addPair(key: unknown, value: unknown): void {
    this.#writer.part(this.#ranges.of(this.#keyFn ? this.#keyFn(key) : key)).addPair(key, value);
  }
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
      return ofPairs(new HashSink(writer, partitions, partitioner.slices ?? 1));
    case "custom": {
      const fn = await keyFunction(task, partitioner.fn, scope, "partitionBy");
      const addPair = (key: unknown, value: unknown): void =>
        writer.part(moduloPartitions(fn(key), key, partitions)).addPair(key, value);
      return ofPairs({ label: LABEL, addPair });
    }
    case "range": {
      const bounds = decodeRecords(partitioner.bounds, task.classes);
      const keyFn = partitioner.keyFn && (await keyFunction(task, partitioner.keyFn, scope, "sortByKey"));
      return ofPairs(new RangeSink(writer, new Ranges(bounds, partitioner.ascending), keyFn));
    }
  }
}

export async function writeShuffle(task: RunningTask, place: Place, plan: ShufflePlan): Promise<WrittenBlock> {
  const { shuffle, partitions } = plan;
  const { block, writer: file } = task.createBlock(`shuffle-${shuffle}-${place.partition}`, partitions);
  const writer = new PartitionedWriter(file, partitions, task.classes);
  await pushPartition(task, place, await shuffleSink(task, place.partition, plan, writer));
  writer.finish();
  task.metrics.records = file.records;
  return { block, bytes: file.bytes, records: file.records, digest: file.digest };
}
