// Chooses the file system through which a task reaches a path.
import type { ListedFile } from "#plan";
import type { CallDriver, FileAccess, InputFile, OutputFile } from "./file-system.ts";
import { canWriteIn, LOCAL_ACCESS, seesSameFile } from "./local-access.ts";
import { childOf, isRemote } from "./paths.ts";
import { storeForTask } from "./stores/task-stores.ts";

async function remoteAccess(path: string, callDriver: CallDriver): Promise<FileAccess> {
  if (isRemote(path)) return storeForTask(path, callDriver);
  return (await import("./driver-access.ts")).driverAccess(callDriver);
}

/** A local file that is missing or different here is asked of the driver, which knows whether it has changed. */
export async function accessToRead(file: ListedFile, callDriver: CallDriver): Promise<FileAccess> {
  return !isRemote(file.path) && seesSameFile(file) ? LOCAL_ACCESS : remoteAccess(file.path, callDriver);
}

export async function openInput(file: ListedFile, callDriver: CallDriver): Promise<InputFile> {
  return (await accessToRead(file, callDriver)).open(file);
}

/** A staging folder has a random name, so to see it at all is to share the driver's disk. */
const writesDirectly = (staging: string): boolean => !isRemote(staging) && canWriteIn(staging);

export async function createStaged(staging: string, name: string, callDriver: CallDriver): Promise<OutputFile> {
  const access = writesDirectly(staging) ? LOCAL_ACCESS : await remoteAccess(staging, callDriver);
  return access.create(childOf(staging, name));
}
