import { type FileTask, readSplit } from "#formats";
import type { FileSource, FileSplit, PlanNode, Split } from "#plan";
import { blobLength, type Columnar, type Frame, framesIn, isInt, type Reader } from "#records";
import type { Batches } from "./loop/segment.ts";
import { sum } from "./shared/accumulators.ts";
import { blameBlob, useBlob } from "./store/blobs.ts";
import { framesInFile, type Stored, storedInMemory } from "./store/stored.ts";
import type { RunningTask } from "./task.ts";

const RANGE_BATCH_ROWS = 4096;
const DOUBLES: Reader = { kind: "double", at: 0 };
const INTS: Reader = { kind: "int", at: 0 };

export function* rangeBatches({ start, step, count }: Split & { kind: "range" }): Generator<Frame, void> {
  let ints: Int32Array | undefined;
  for (let first = 0; first < count; first += RANGE_BATCH_ROWS) {
    const length = Math.min(RANGE_BATCH_ROWS, count - first);
    const at = (row: number): number => start + (first + row) * step;
    const columnar = (): Columnar => {
      // Arithmetic on integers, `%` above all, is several times faster.
      const areInts = isInt(at(0)) && isInt(step) && isInt(at(length - 1));
      const numbers = areInts ? (ints ??= new Int32Array(length)) : new Float64Array(length);
      for (let row = 0; row < length; row++) numbers[row] = at(row);
      return { reader: areInts ? INTS : DOUBLES, data: [numbers] };
    };
    yield { length, layout: "range", at, key: undefined, value: undefined, columnar };
  }
}

/** The records of a partition that the driver has given, if that is what `node` is. */
export function givenRecords(task: RunningTask, node: PlanNode, partition: number): Stored | undefined {
  if (node.operator.kind !== "given") return undefined;
  const split = task.split(node, partition);
  if (split.kind === "records") return storedInMemory(framesIn(split.frames));
  if (split.kind !== "blob") return undefined;
  const path = task.slot.blobPath(split.blob);
  const bytes = useBlob(task.slot, split.blob, blobLength);
  return {
    bytes,
    *read(use) {
      try {
        for (const frame of framesInFile(task, path, [{ offset: 0, length: bytes }])) yield use(frame);
      } catch (error) {
        throw blameBlob(split.blob, error);
      }
    },
  };
}

/** What readers and writers of files may use of a task. Their additions to accumulators count in `scope`. */
export function fileTask(task: RunningTask, scope: number, revived?: unknown): FileTask {
  return {
    partition: task.spec.partition,
    taskId: task.spec.id,
    scratchDir: task.slot.scratchDir,
    signal: task.signal,
    classes: task.classes,
    settings: task.slot.settings,
    revive: () => revived,
    callDriver: (method, argument) => task.callDriver(method, argument),
    addTo: (accumulator, amount) => task.accumulators.add(scope, accumulator, amount, sum),
    countBytes: bytes => void (task.metrics.inputBytes += bytes),
  };
}

export async function fileBatches(
  task: RunningTask,
  source: FileSource,
  split: FileSplit,
  scope: number,
  keepOneIn = 1,
): Promise<Batches> {
  const classes = "classes" in source && source.classes ? await task.value(source.classes) : undefined;
  return readSplit(
    source,
    split,
    { ...fileTask(task, scope, classes), takesByteLines: !("folderColumns" in source && source.folderColumns?.length) },
    keepOneIn,
  );
}
