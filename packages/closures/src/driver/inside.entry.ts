/** The debugger's side of `inside.ts`. */
import { on } from "node:events";
import type { Debugger } from "node:inspector";
import { Session } from "node:inspector/promises";
import { parentPort, workerData } from "node:worker_threads";
import { ERRAND } from "./inside.ts";

const errand = `globalThis[${JSON.stringify(ERRAND)}]`;
const answers = workerData as Int32Array;
const session = new Session();

/** Takes the frames at each pause of the main thread, and lets it go on. */
async function serve(pauses: AsyncIterator<{ params: Debugger.PausedEventDataType }[]>): Promise<void> {
  const nextFrames = async (): Promise<Debugger.CallFrame[]> => (await pauses.next()).value[0].params.callFrames;
  const evaluate = async ({ callFrameId }: Debugger.CallFrame, expression: string): Promise<unknown> =>
    (await session.post("Debugger.evaluateOnCallFrame", { callFrameId, expression, silent: true })).result.value;
  for (;;) {
    let frames = await nextFrames();
    const depth = frames.length;
    const take = `(({ expression }) => (${errand}.expression = "", expression))(${errand})`;
    const expression = await evaluate(frames[0], take);
    while (expression && frames.length === depth) {
      await session.post("Debugger.stepInto");
      frames = await nextFrames();
    }
    if (frames.length > depth) {
      await evaluate(frames[0], `${errand}.isOver = true, ${errand}.outcome = { value: ${expression} }, 0`);
      await session.post("Debugger.restartFrame", { callFrameId: frames.at(-depth)!.callFrameId, mode: "StepInto" });
      await nextFrames();
    }
    await session.post("Debugger.resume");
  }
}

void serve(on(session, "Debugger.paused"));

for await (const [message] of on(parentPort!, "message")) {
  if (message === "attach") session.connectToMainThread();
  await session.post(message === "attach" ? "Debugger.enable" : "Debugger.disable");
  if (message === "detach") session.disconnect();
  Atomics.add(answers, 0, 1);
  Atomics.notify(answers, 0);
}
