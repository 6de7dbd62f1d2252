// A slot serves one application, so its connections outlive the task. Only a running task can call the driver.
import type { CallDriver, FileSystem } from "../file-system.ts";
import { rootOf, schemeOf } from "../paths.ts";
import { loadStore } from "./schemes.ts";
import type { Credentials } from "./store.ts";

const connected = new Map<string, FileSystem>();
let callOfLatestTask: CallDriver;

async function connect(root: string): Promise<FileSystem> {
  const [store, target] = await Promise.all([loadStore(schemeOf(root)), callOfLatestTask("store-target", root)]);
  return store.connect({
    target,
    credentials: () => callOfLatestTask("store-credentials", root) as Promise<Credentials>,
  });
}

export async function storeForTask(path: string, callDriver: CallDriver): Promise<FileSystem> {
  callOfLatestTask = callDriver;
  const root = rootOf(path);
  if (!connected.has(root)) connected.set(root, await connect(root));
  return connected.get(root)!;
}
