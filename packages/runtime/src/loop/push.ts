import { Heat } from "../compiled/heat.ts";
import type { RunningTask } from "../task.ts";
import { finish, isAsync, LoopRunner, type Runner, type Segment, type Sink } from "./segment.ts";

/** Runs a segment into a sink. Gives whether the sink has had enough. */
export async function push(task: RunningTask, { batches, steps }: Segment, sink: Sink): Promise<boolean> {
  let loop: Runner = new LoopRunner(task, steps, sink);
  const heat = new Heat(task, steps, sink);
  const iterator = isAsync(batches) ? batches[Symbol.asyncIterator]() : batches[Symbol.iterator]();
  const undefer = task.defer(() => iterator.return?.());
  for (;;) {
    const next = iterator.next();
    const { done, value: batch } = "then" in next ? await next : next;
    if (done) break;
    if (heat.passesWith(batch)) loop = (await heat.compiler())?.(sink) ?? loop;
    const run = loop.run(batch);
    if (typeof run === "boolean" ? run : await finish(task, run)) return true;
    if (task.restDue) await task.rest();
  }
  undefer();
  return false;
}
