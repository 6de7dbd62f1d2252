import { describeRecord, HibanaError } from "#base";
import type { Sink as SinkPlan, WrittenBlock } from "#plan";
import { decodeRecords, hashValue, mixBits, partitionOfHash, type RecordEncoder, type TextSource } from "#records";
import { encodingPlan } from "./compiled/sink-plans.ts";
import { keyFunction, pushPartition } from "./compute.ts";
import type { Sink } from "./loop/segment.ts";
import type { Place } from "./parts.ts";
import { Ranges } from "./sort/ranges.ts";
import { PartitionedWriter } from "./store/writers.ts";
import type { RunningTask } from "./task.ts";

type ShufflePlan = SinkPlan & { kind: "shuffle" };

const LABEL = "A shuffle by key";

/** Within these, the output of a brief stage's task needs no file: the driver hands it to the tasks that read it. */
const MAX_TRAVELLING_BYTES = 2048;
const MAX_TRAVELLING_PARTS = 64;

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
    this.encoderFor(key).addPair(key, value);
  }

  encoderFor(key: unknown): RecordEncoder {
    return this.encoderForHash(hashValue(key, 0));
  }

  encoderForHash(hash: number): RecordEncoder {
    const place = partitionOfHash(hash, Math.imul(this.#partitions, this.#slices));
    const slice = (place / this.#partitions) | 0;
    return this.#writer.part(Math.imul(place - Math.imul(slice, this.#partitions), this.#slices) + slice);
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
    this.encoderFor(key).addPair(key, value);
  }

  encoderFor(key: unknown): RecordEncoder {
    return this.#writer.part(this.#ranges.of(this.#keyFn ? this.#keyFn(key) : key));
  }

  encoderForText(source: TextSource, view: DataView, start: number, end: number): RecordEncoder {
    const range = this.#ranges.ofText(view, start, end);
    return range >= 0 ? this.#writer.part(range) : this.encoderFor(source.slice(start, end));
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
function roundRobin(writer: PartitionedWriter, partition: number, partitions: number): object {
  let next = (mixBits(partition) >>> 0) % partitions;
  const nextEncoder = (): RecordEncoder => {
    const encoder = writer.part(next);
    next = next + 1 === partitions ? 0 : next + 1;
    return encoder;
  };
  return { nextEncoder, add: (record: unknown): void => nextEncoder().add(record) };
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
        target: roundRobin(writer, partition, partitions),
        plan: () => encodingPlan("turns", writer.encoders),
      };
    case "hash":
      return {
        ...ofPairs(new HashSink(writer, partitions, partitioner.slices ?? 1)),
        plan: () => encodingPlan("hash", writer.encoders),
      };
    case "custom": {
      const fn = await keyFunction(task, partitioner.fn, scope, "partitionBy");
      const addPair = (key: unknown, value: unknown): void =>
        writer.part(moduloPartitions(fn(key), key, partitions)).addPair(key, value);
      return { ...ofPairs({ label: LABEL, addPair }), calls: [await task.value(partitioner.fn)] };
    }
    case "range": {
      const bounds = decodeRecords(partitioner.bounds, task.classes);
      const keyFn = partitioner.keyFn && (await keyFunction(task, partitioner.keyFn, scope, "sortByKey"));
      const sink = ofPairs(new RangeSink(writer, new Ranges(bounds, partitioner.ascending), keyFn));
      if (partitioner.keyFn) return { ...sink, key: "range by", calls: [await task.value(partitioner.keyFn)] };
      return { ...sink, plan: () => encodingPlan("range", writer.encoders) };
    }
  }
}

export async function writeShuffle(task: RunningTask, place: Place, plan: ShufflePlan): Promise<WrittenBlock> {
  const { shuffle, partitions } = plan;
  const { block, writer: file } = task.createBlock(`shuffle-${shuffle}-${place.partition}`, partitions);
  const writer = new PartitionedWriter(file, partitions, task.classes);
  await pushPartition(task, place, await shuffleSink(task, place.partition, plan, writer));
  writer.flush();
  const travels = task.stage.plan.brief && file.bytes <= MAX_TRAVELLING_BYTES && partitions <= MAX_TRAVELLING_PARTS;
  const parts = travels ? file.unwrittenParts()?.map(part => part.toString("base64")) : undefined;
  if (!parts) file.finish();
  task.metrics.records = file.records;
  return { block, bytes: file.bytes, records: file.records, digest: file.digest, parts };
}
