// Removes the work folder of a save whose driver has died. What it cannot remove is left to the next save.
import { json } from "node:stream/consumers";
import { schemeOf } from "../paths.ts";
import type { SweepOrder } from "./driver-stores.ts";
import { loadStore } from "./schemes.ts";

/** Whoever reads the driver's output is waiting for this process. */
const GIVE_UP_MS = 60_000;

setTimeout(() => process.exit(1), GIVE_UP_MS).unref();
const { folder, target, credentials, env } = (await json(process.stdin)) as SweepOrder;
Object.assign(process.env, env);
const store = await loadStore(schemeOf(folder));
const files = await store.connect({ target, credentials: async () => credentials });
await files.remove({ kind: "folder", path: folder });
