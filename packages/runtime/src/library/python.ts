// A step of a query that a PySpark client's function computes.

import { HibanaError } from "#base";
import { loadArrow } from "#formats";
import { PYTHON_EXCEPTION, type PythonFunction, type PythonShape, type RowBatch } from "#plan";
import type { Field } from "#schema";
import { TaskContext } from "../shared/task-context.ts";

const [BATCH, MORE, DONE, RAISED] = "bmdr";
const ROW_COUNT_BYTES = 8;

/** For each batch, its number of rows and that of its group, and then its bytes. An empty message ends them. */
function* messagesOf(batches: Iterable<RowBatch>, shape: PythonShape): Generator<Uint8Array[], void> {
  const keys = shape.kind === "groups" ? shape.keys : 0;
  let group = 0;
  for (const { rows, ipc, changedKey = keys } of batches) {
    if (changedKey < keys) group++;
    yield [new Uint8Array(Uint32Array.of(rows, group).buffer), ipc!];
  }
  yield [new Uint8Array(0)];
}

/** The tables that it gives are checked against `columns`, if there are any. */
export async function* runPython(
  own: PythonFunction,
  shape: PythonShape,
  columns: Field[] | undefined,
  partition: number,
  batches: Iterable<RowBatch>,
): AsyncGenerator<RowBatch, void> {
  const { PythonChild, unfitPython } = await import("./python-child.ts");
  const { batchesOf } = await loadArrow();
  const { stageId: stage, attemptNumber: attempt, signal } = TaskContext.get();
  signal.throwIfAborted();
  const { command, ...facts } = own;
  const inputs = messagesOf(batches, shape);
  const child = PythonChild.take(own);
  const kill = (): void => child.kill();
  signal.addEventListener("abort", kill);
  let isAtRest = false;
  try {
    child.send(Buffer.from(JSON.stringify({ ...facts, shape, stage, partition, attempt })), command);
    while (!isAtRest) {
      const { kind, body } = await child.receive();
      if (kind === MORE) child.send(...inputs.next().value!);
      else if (kind === BATCH) {
        const ipc = new Uint8Array(body.buffer, ROW_COUNT_BYTES);
        yield* columns ? batchesOf("Python", ipc, columns) : [{ rows: body.readUInt32LE(), ipc, values: [] }];
      } else if (kind === DONE || kind === RAISED) {
        isAtRest = true;
        if (kind === RAISED) throw Object.assign(new HibanaError(String(body)), { name: PYTHON_EXCEPTION });
      } else throw unfitPython(own, String(body));
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    signal.removeEventListener("abort", kill);
    if (isAtRest) child.release();
    else child.kill();
    inputs.return();
  }
}
