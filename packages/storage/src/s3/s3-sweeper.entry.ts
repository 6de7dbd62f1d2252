// Removes the work folder of a save whose driver has died. What it cannot remove is left to the next save.
import { json } from "node:stream/consumers";
import { connect, type SweepOrder } from "./connect.ts";

/** Whoever reads the driver's output is waiting for this process. */
const GIVE_UP_MS = 60_000;

setTimeout(() => process.exit(1), GIVE_UP_MS).unref();
const { folder, target, proxy, credentials } = (await json(process.stdin)) as SweepOrder;
await connect(target, async () => credentials!, proxy).remove({ kind: "folder", path: folder });
