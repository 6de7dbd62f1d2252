import type { ResultSink } from "#plan";
import { copyRecord, mixBits } from "#records";
import { batchesOf, keptFrames, keyFunction } from "./compute.ts";
import { push } from "./loop/push.ts";
import type { Batch, Batches } from "./loop/segment.ts";
import { bindSteps, type Part, type Place, partsOf } from "./parts.ts";
import { NO_SCOPE } from "./shared/accumulators.ts";
import { fileBatches } from "./sources.ts";
import type { RunningTask } from "./task.ts";

/** A sample only balances partitions, so about this much of each is read, evenly spread. */
const SAMPLED_BYTES = 2 * 2 ** 20;

/** Keeps each key offered with equal chance. */
class Reservoir {
  readonly label = "sortByKey";
  readonly keys: unknown[] = [];
  offered = 0;
  readonly #size: number;

  constructor(size: number) {
    this.#size = size;
  }

  addPair(key: unknown): void {
    const place = this.offered++ < this.#size ? this.keys.length : (mixBits(this.offered) >>> 0) % this.offered;
    if (place < this.#size) this.keys[place] = copyRecord(key);
  }
}

async function* everyNth(batches: Batches, n: number): AsyncGenerator<Batch, void> {
  let index = 0;
  for await (const batch of batches) yield index++ % n === 0 ? batch : [];
}

/** Some of a part's batches, with an empty one for each that is left out. */
async function thinned(task: RunningTask, part: Part): Promise<Batches> {
  const oneIn = (bytes: number): number => Math.max(1, Math.floor(bytes / SAMPLED_BYTES));
  const kept = await keptFrames(task, part);
  if (kept) return everyNth(await batchesOf(task, part), oneIn(kept.bytes));
  const { operator } = part.node;
  const split = task.split(part.node, part.partition);
  if (split?.kind === "range") return everyNth(await batchesOf(task, part), oneIn(split.count * 64));
  if (split?.kind !== "files" || operator.kind !== "files") return batchesOf(task, part);
  const bytes = split.split.ranges.reduce((sum, { start, end }) => sum + end - start, 0);
  return fileBatches(task, operator.source, split.split, NO_SCOPE, oneIn(bytes));
}

/** Gives some keys, and how many records each stands for. */
async function samplePart(
  task: RunningTask,
  part: Part,
  size: number,
  batches: Batches,
): Promise<{ keys: unknown[]; weight: number; whole: boolean }> {
  const seen = { all: 0, read: 0 };
  async function* counted(): AsyncGenerator<Batch, void> {
    for await (const batch of batches) {
      seen.all++;
      if (Array.isArray(batch) && batch.length === 0) continue;
      seen.read++;
      yield batch;
    }
  }
  const reservoir = new Reservoir(size);
  const steps = await bindSteps(task, part, false);
  await push(task, { batches: counted(), steps }, { form: { takes: "pairs" }, key: "sample", target: reservoir });
  const { keys, offered } = reservoir;
  return { keys, weight: (offered / keys.length) * (seen.all / seen.read), whole: seen.read === seen.all };
}

/** Pairs of a sort key and its weight, from which the driver chooses where to cut a sort's partitions. */
export async function sampleKeys(
  task: RunningTask,
  place: Place,
  { size, keyFn }: ResultSink & { kind: "sample" },
): Promise<[unknown, number][]> {
  const sortKey = keyFn && (await keyFunction(task, keyFn, NO_SCOPE, "sortByKey"));
  const pairs: [unknown, number][] = [];
  for (const part of partsOf(task, place)) {
    let sample = await samplePart(task, part, size, await thinned(task, part));
    // A filter may have left too little of what was read.
    if (!sample.whole && sample.keys.length < size / 4)
      sample = await samplePart(task, part, size, await batchesOf(task, part));
    for (const key of sample.keys) pairs.push([sortKey ? copyRecord(sortKey(key)) : key, sample.weight]);
  }
  return pairs;
}
