// How a task computes a partition. The ways of reading one (into a sink, as an iterator, as stored frames) and the
// operators that read their parents in those ways call each other, so they stand together.

import type { Shipped } from "#plan";
import type { RecordEncoder } from "#records";
import { reportTotals } from "./compiled/reports.ts";
import { COUNT_PLAN, encodingPlan } from "./compiled/sink-plans.ts";
import { Combiner, foldingOf } from "./keyed/combine.ts";
import { group } from "./keyed/group.ts";
import { join } from "./keyed/join.ts";
import { refusePromise } from "./library/callbacks.ts";
import { awaitRecords, PartitionIterator, Puller, pullersOfSegment } from "./loop/pull.ts";
import { push } from "./loop/push.ts";
import { type Batch, type Batches, isAsync, type Segment, type Sink } from "./loop/segment.ts";
import { Pending, Stream } from "./loop/streams.ts";
import { mapAsync } from "./map-async.ts";
import { bindSteps, mayAwait, type Part, type Place, parentPlaces, partsOf } from "./parts.ts";
import { sort } from "./sort/sort.ts";
import { fileBatches, givenRecords, rangeBatches } from "./sources.ts";
import { framesOf, pairFrame, type Stored, storedPart } from "./store/stored.ts";
import { Spool } from "./store/writers.ts";
import type { RunningTask } from "./task.ts";

/** After this many iterators, one inside another, the records are set aside so that the stack does not overflow. */
const MAX_NESTED_ITERATORS = 100;

export function encoderSink(encoder: RecordEncoder): Sink {
  return { form: { takes: "either" }, key: "encode", target: encoder, plan: () => encodingPlan("one", [encoder]) };
}

async function pushParts(task: RunningTask, parts: Part[], sink: Sink, fill = false): Promise<void> {
  for (const part of parts) if (await push(task, await segmentOf(task, part, fill), sink)) return;
}

/** Runs a partition into a sink. */
export function pushPartition(task: RunningTask, place: Place, sink: Sink): Promise<void> {
  return pushParts(task, partsOf(task, { ...place, depth: 0 }), sink);
}

async function segmentOf(task: RunningTask, part: Part, fill = false): Promise<Segment> {
  // Binding first also lets the stack unwind, however long the lineage.
  const steps = await bindSteps(task, part);
  return { steps, batches: fill ? await compute(task, part) : await batchesOf(task, part) };
}

/** A partition that is already frames, or is made so because it is to be cached. */
export async function keptFrames(task: RunningTask, place: Place): Promise<Stored | undefined> {
  const { node, partition } = place;
  if (task.classState.isWrongFor(node))
    return inputFrames(task, place) ?? task.classState.during(node, () => storedOf(task, place));
  if (node.cache) return task.cachedFrames(node, partition) ?? fillCache(task, place);
  return inputFrames(task, place);
}

/** A partition that arrives as frames: from a cache, a shuffle or the driver. */
function inputFrames(task: RunningTask, { node, partition }: Place): Stored | undefined {
  return (
    task.cachedFrames(node, partition) ?? task.shuffledFrames(node, partition) ?? givenRecords(task, node, partition)
  );
}

async function fillCache(task: RunningTask, { node, partition }: Place): Promise<Stored> {
  const { block, path, writer } = task.createBlock(`cache-${node.id}-${partition}`, 1);
  const encoder = writer.encoder(0, task.classes);
  const parts = partsOf(task, { node, partition, depth: 0 }, true);
  task.queryRows = undefined;
  await pushParts(task, parts, encoderSink(encoder), parts[0]?.node === node);
  encoder.flush();
  writer.finish();
  const { bytes, digest } = writer;
  const records = task.queryRows ?? writer.records;
  const stored = storedPart(task, path, 0);
  task.addCached({ node: node.id, partition, block, bytes, records, digest }, stored);
  return stored;
}

async function spooled(task: RunningTask, place: Place): Promise<Stored> {
  const spool = new Spool(task);
  await pushPartition(task, place, encoderSink(spool.encoder));
  return spool.stored();
}

async function storedOf(task: RunningTask, place: Place): Promise<Stored> {
  return (await keptFrames(task, place)) ?? spooled(task, place);
}

async function storedParents(task: RunningTask, place: Place): Promise<Stored[]> {
  const parents: Stored[] = [];
  for (const parent of parentPlaces(task, place)) parents.push(await storedOf(task, parent));
  return parents;
}

/** Runs an operator on each slice in turn, giving it that slice of every parent. */
async function eachSlice(task: RunningTask, place: Place, run: (sides: Stored[]) => Iterable<Batch>): Promise<Batches> {
  const stored = await storedParents(task, place);
  const slices = stored.length / place.node.dependencies.length;
  if (slices === 1) return run(stored);
  return (function* (): Generator<Batch, void> {
    for (let slice = 0; slice < slices; slice++) yield* run(stored.filter((_, index) => index % slices === slice));
  })();
}

/** A partition as a synchronous iterator. If anything upstream has to be awaited, it is all computed first. */
async function partitionIterator(
  task: RunningTask,
  place: Place,
  operation: string,
  keeps = false,
): Promise<PartitionIterator> {
  const iterate = (batches: Iterable<Batch>): PartitionIterator => {
    const puller = new Puller(task, batches, []);
    return new PartitionIterator(task, puller, puller.advance(), operation);
  };
  const parts = partsOf(task, { ...place, depth: place.depth + 1 });
  if (parts.length !== 1 || mayAwait(parts[0]) || place.depth >= MAX_NESTED_ITERATORS) {
    return iterate(framesOf(task, await spooled(task, place), false));
  }
  const segment = await segmentOf(task, parts[0]);
  const spool = new Spool(task);
  if (isAsync(segment.batches)) {
    await push(task, segment, encoderSink(spool.encoder));
  } else {
    // The first record has been through every step, so it shows whether any of them gives promises.
    const puller = await Puller.compiledIfHot(task, segment.batches, segment.steps, keeps);
    const first = puller.advance();
    if (!(first.value instanceof Pending)) return new PartitionIterator(task, puller, first, operation);
    for await (const record of awaitRecords(task, puller, first)) spool.encoder.add(record);
  }
  return iterate(framesOf(task, spool.stored(), false));
}

async function* pullersOf(task: RunningTask, place: Place): AsyncGenerator<Puller, void> {
  for (const part of partsOf(task, place)) yield* pullersOfSegment(task, await segmentOf(task, part));
}

export async function batchesOf(task: RunningTask, place: Place): Promise<Batches> {
  const kept = await keptFrames(task, place);
  return kept ? framesOf(task, kept, false) : compute(task, place);
}

class Counter {
  records = 0;

  add(): void {
    this.records++;
  }

  addPair(): void {
    this.records++;
  }
}

export async function countRecords(task: RunningTask, place: Place): Promise<number> {
  const counter = new Counter();
  const kept = await keptFrames(task, place);
  if (kept) for (const frame of framesOf(task, kept, false)) counter.records += frame.length;
  else
    await pushPartition(task, place, {
      form: { takes: "either" },
      key: "count",
      target: counter,
      plan: () => COUNT_PLAN,
    });
  return counter.records;
}

/** A function for a key, called in the given scope. */
export async function keyFunction(
  task: RunningTask,
  shipped: Shipped,
  scope: number,
  label: string,
): Promise<(key: unknown) => unknown> {
  const { fn } = await task.callback(shipped);
  return key => {
    task.scope = scope;
    return refusePromise(fn(key), label);
  };
}

function* cartesian(task: RunningTask, left: Stored, right: Stored): Generator<Batch, void> {
  const held = right.bytes <= task.memory.budgetBytes ? [...framesOf(task, right, true)] : undefined;
  for (const outer of framesOf(task, left, false)) {
    for (let row = 0; row < outer.length; row++) {
      for (const inner of held ?? framesOf(task, right, false))
        yield pairFrame("product", inner.length, () => outer.at(row), inner.at);
    }
  }
}

async function compute(task: RunningTask, place: Place): Promise<Batches> {
  const { node, partition } = place;
  const { operator, label } = node;
  const input = inputFrames(task, place);
  if (input) return framesOf(task, input, false);
  const scope = task.accumulators.open(node.id, partition);
  switch (operator.kind) {
    case "given":
    case "files": {
      const split = task.split(node, partition);
      if (split.kind === "range") return rangeBatches(split);
      if (split.kind === "files" && operator.kind === "files")
        return fileBatches(task, operator.source, split.split, scope);
      break;
    }
    case "step":
      // The chain of steps was too long for one loop.
      return [new Stream(await partitionIterator(task, place, label), scope, label)];
    case "partitions": {
      const { fn } = await task.callback(operator.fn);
      const inputs: Iterable<unknown>[] = [];
      for (const parent of parentPlaces(task, place)) inputs.push(await partitionIterator(task, parent, label));
      task.scope = scope;
      return [new Stream(await fn(partition, ...inputs), scope, label)];
    }
    case "mapAsync":
      return mapAsync(task, node, operator, scope, pullersOf(task, parentPlaces(task, place)[0]));
    case "cartesian": {
      const [left, right] = await storedParents(task, place);
      return cartesian(task, left, right);
    }
    case "count":
      return [new Stream([await countRecords(task, parentPlaces(task, place)[0])], scope, label)];
    case "combine": {
      const folding = await foldingOf(task, operator, label);
      const combiner = new Combiner(task, folding, scope);
      const sink: Sink = {
        form: { takes: "pairs", keeps: true },
        key: `combine ${folding.fingerprint}`,
        target: combiner,
        calls: folding.functions,
        plan: compiling => combiner.plan(compiling),
      };
      await pushPartition(task, parentPlaces(task, place)[0], sink);
      if (combiner.typing && operator.merge) reportTotals(task, node.id, combiner.typing);
      return combiner.results();
    }
    case "group":
      return eachSlice(task, place, sides => group(task, sides, label));
    case "join":
      return eachSlice(task, place, ([left, right]) => join(task, left, right, operator.join, label));
    case "sort": {
      const keyFn = operator.keyFn && (await keyFunction(task, operator.keyFn, scope, label));
      const options = { ascending: operator.ascending, keyFn, operation: label };
      return eachSlice(task, place, ([input]) => sort(task, input, options));
    }
    case "sql": {
      const { runSql } = await import("./sql/run.ts");
      return runSql(
        {
          task,
          place,
          scope,
          push: (parent, sink) => pushPartition(task, parent, sink),
          iterate: (parent, keeps) => partitionIterator(task, parent, "toDF", keeps),
        },
        operator.step,
      );
    }
    case "concat":
    case "shuffle":
    case "stored":
      break;
  }
  throw new Error(`The task has no input for partition ${partition} of ${label} (${operator.kind} node ${node.id}).`);
}
