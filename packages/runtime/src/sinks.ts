import { openPart } from "#formats";
import type { ResultSink, TaskSuccess } from "#plan";
import { DECLINED, FlatRows, frameRows, type RecordEncoder } from "#records";
import { flatPlan } from "./compiled/sink-plans.ts";
import { countRecords, encoderSink, pushPartition } from "./compute.ts";
import { Folder } from "./fold.ts";
import type { Sink } from "./loop/segment.ts";
import type { Place } from "./parts.ts";
import { sampleKeys } from "./sample.ts";
import { writeShuffle } from "./shuffle-write.ts";
import { fileTask } from "./sources.ts";
import { FrameBuffer } from "./store/writers.ts";
import type { RunningTask } from "./task.ts";

export type SinkOutput = Pick<TaskSuccess, "output" | "result">;

/** A larger result stays on the executor, as a block that the driver reads in pieces. */
const MAX_INLINE_RESULT_BYTES = 512 * 1024;

/** The node to which the sink's own additions to accumulators belong. */
const SINK_NODE = -1;

async function collect(
  task: RunningTask,
  place: Place,
  limit: number | undefined,
  result: RecordEncoder,
): Promise<void> {
  if (limit === undefined) return pushPartition(task, place, encoderSink(result));
  let left = limit;
  const add = (record: unknown): true | undefined => {
    result.add(record);
    return --left === 0 || undefined;
  };
  if (limit > 0) await pushPartition(task, place, { form: { takes: "records" }, key: "take", target: { add } });
}

async function fold(
  task: RunningTask,
  place: Place,
  sink: ResultSink & { kind: "fold" },
  scope: number,
): Promise<unknown[]> {
  const callback = await task.callback(sink.fn);
  const folder = new Folder(task, callback, sink.zero && { value: await task.value(sink.zero) }, scope);
  await pushPartition(task, place, {
    form: { takes: "fold", keeps: true },
    key: `fold ${callback.fingerprint}`,
    target: folder,
    calls: [callback.fn],
    plan: compiling => folder.plan(compiling),
  });
  folder.flush();
  task.metrics.records = folder.records;
  return folder.hasZero || folder.records > 0 ? [folder.total] : [];
}

async function save(
  task: RunningTask,
  place: Place,
  { sink }: ResultSink & { kind: "save" },
  scope: number,
): Promise<unknown> {
  const part = await openPart(sink, fileTask(task, scope));
  const undefer = task.defer(() => part.abort());
  const rows = new FlatRows({ write: part.write, writeFlat: part.writeFlat ?? (() => DECLINED) });
  const plan = part.writeFlat && (() => flatPlan(rows));
  const { direct } = part;
  const rowSink: Sink = { form: { takes: "records" }, key: `save ${sink.format}`, target: rows, plan };
  await pushPartition(task, place, direct ? encoderSink(direct.encoder) : rowSink);
  await rows.flush();
  const report = await part.close();
  task.metrics.records += (direct ?? rows).records;
  undefer();
  return report;
}

async function writeResult(task: RunningTask, place: Place, sink: ResultSink, result: RecordEncoder): Promise<void> {
  const scope = task.accumulators.open(SINK_NODE, place.partition);
  switch (sink.kind) {
    case "collect":
      return collect(task, place, sink.limit, result);
    case "count":
      return result.add((task.metrics.records = await countRecords(task, place)));
    case "fold":
      for (const total of await fold(task, place, sink, scope)) result.add(total);
      return;
    case "sample":
      for (const pair of await sampleKeys(task, place, sink)) result.add(pair);
      return;
    case "rehearse": {
      const { rehearse } = await import("./compiled/rehearsal.ts");
      for (const report of await rehearse(task, sink.loops)) result.add(report);
      return;
    }
    case "save":
      return result.add(await save(task, place, sink, scope));
  }
}

/** Computes the task's partition into its stage's sink. */
export async function runSink(task: RunningTask): Promise<SinkOutput> {
  const { root, sink } = task.stage.plan;
  const place = { node: task.stage.node(root), partition: task.spec.partition, depth: 0 };
  if (sink.kind === "shuffle") return { output: await writeShuffle(task, place, sink) };

  const buffer = new FrameBuffer(task.classes, MAX_INLINE_RESULT_BYTES, () => task.createBlock("result", 1));
  await writeResult(task, place, sink, buffer.encoder);
  buffer.finish();
  const { frames, file } = buffer;
  if (sink.kind === "collect")
    task.metrics.records = file?.writer.records ?? frames.reduce((sum, frame) => sum + frameRows(frame), 0);
  if (!file) return { result: frames.length === 1 ? frames[0] : Buffer.concat(frames) };
  const { bytes, records, digest } = file.writer;
  return { output: { block: file.block, bytes, records, digest } };
}
