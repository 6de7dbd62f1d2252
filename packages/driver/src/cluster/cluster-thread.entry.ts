// The thread that holds a driver's connections to its cluster.
import { parentPort, workerData } from "node:worker_threads";
import { ClusterSession } from "./session.ts";
import { movable, type ThreadOptions, type ToThread } from "./thread-messages.ts";

const options: ThreadOptions = workerData;
const port = parentPort!;
const session = new ClusterSession(options, message =>
  port.postMessage(message, message.type === "batch" ? movable(message.batch) : undefined),
);

async function stop(exitCode: number): Promise<void> {
  await session.stop(exitCode);
  Atomics.store(options.farewell, 0, 1);
  Atomics.notify(options.farewell, 0);
  port.postMessage({ type: "stopped" });
}

port.on("message", (message: ToThread) => {
  switch (message.type) {
    case "send":
      return session.send(message.executor, message.batch);
    case "consumed":
      return session.consumed(message.bytes);
    case "release":
      return session.release(message.executor);
    case "events":
      return session.events.add(message.batch);
    case "stop":
      return stop(message.exitCode);
    default:
      message satisfies never;
  }
});
session.start();
