// A slot serves one application, so its connections outlive the task. Only a running task can call the driver.
import { rememberedUnlessFailed } from "#base";
import type { CallDriver, FileSystem } from "../file-system.ts";
import { rootOf, schemeOf } from "../paths.ts";
import { type OpenStore, ownFiles } from "./own-stores.ts";
import { loadStore } from "./schemes.ts";
import type { Credentials } from "./store.ts";

const connected = new Map<string, Promise<FileSystem>>();
const ownStores = new Map<string, OpenStore>();
let callOfLatestTask: CallDriver;

/** Each slot calls it before its next task, for each scheme that the application has registered. */
export function registerStoreInSlot(scheme: string, open: OpenStore): void {
  ownStores.set(scheme, open);
}

async function connect(root: string): Promise<FileSystem> {
  const open = ownStores.get(schemeOf(root));
  if (open) return ownFiles(open, root);
  const [store, target] = await Promise.all([loadStore(schemeOf(root)), callOfLatestTask("store-target", root)]);
  return store.connect({
    target,
    credentials: () => callOfLatestTask("store-credentials", root) as Promise<Credentials>,
  });
}

export function storeForTask(path: string, callDriver: CallDriver): Promise<FileSystem> {
  callOfLatestTask = callDriver;
  const root = rootOf(path);
  return rememberedUnlessFailed(connected, root, () => connect(root));
}
