// HDFS has real folders, and renames one in a single step. So a save commits as it does on a disk.
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { HibanaError } from "#base";
import { ANY_VERSION, type ListedFile } from "#plan";
import type { Entry, FileSystem } from "../file-system.ts";
import { baseName, childOf, keyOf, parentOf } from "../paths.ts";
import type { Bytes } from "../stores/download.ts";
import { doing, versionedInput } from "../stores/faults.ts";
import { COMMIT_PATIENCE_MS } from "../stores/limits.ts";
import type { Store } from "../stores/store.ts";
import { streamedOutput } from "../streams.ts";
import { findNameNodes, type HdfsTarget } from "./name-nodes.ts";
import { WebHdfs } from "./web-hdfs.ts";

interface FileStatus {
  type: "FILE" | "DIRECTORY" | "SYMLINK";
  pathSuffix: string;
  fileId: number;
  length: number;
  modificationTime: number;
  group: string;
  /** In octal. */
  permission: string;
}

type Outcome = { boolean: boolean };

/** A DataNode looks up later blocks by the file's name, which may by then be another's. It finds the first ten at once. */
const OPEN_BYTES = 2 ** 28;

const [OWNER_BITS, GROUP_BITS] = [0o700, 0o070];

const inHdfs = (url: string): string => `/${keyOf(url)}`;

const versionOf = ({ fileId, length, modificationTime }: FileStatus): string =>
  `${fileId}:${length}:${modificationTime}`;

function entryOf(path: string, status: FileStatus): Entry {
  if (status.type === "DIRECTORY") return { kind: "folder", path };
  const size = status.type === "FILE" ? status.length : Number.NaN;
  return { kind: "file", path, size, version: versionOf(status), modifiedMs: status.modificationTime };
}

async function statusOf(hdfs: WebHdfs, path: string): Promise<FileStatus | undefined> {
  const answer = await hdfs.json<{ FileStatus: FileStatus }>("GETFILESTATUS", inHdfs(path));
  if (!answer || answer.FileStatus) return answer?.FileStatus;
  throw new HibanaError("the server does not answer as WebHDFS does. Check that it is the NameNode's HTTP address");
}

async function list(hdfs: WebHdfs, folder: string): Promise<Entry[]> {
  const answer = await hdfs.json<{ FileStatuses: { FileStatus: FileStatus[] } }>("LISTSTATUS", inHdfs(folder));
  // A file lists itself, with no name.
  const named = answer ? answer.FileStatuses!.FileStatus.filter(status => status.pathSuffix !== "") : [];
  return named.map(status => entryOf(childOf(folder, status.pathSuffix), status));
}

/** OPEN takes no condition, so the version is checked once the DataNode has opened the file. */
async function read(hdfs: WebHdfs, file: ListedFile, start: number, end: number): Promise<Bytes | undefined> {
  const [opened] = await Promise.allSettled([
    hdfs.transfer("OPEN", inHdfs(file.path), { offset: start, length: end - start }),
  ]);
  const answer = opened.status === "fulfilled" ? opened.value : undefined;
  const status = await statusOf(hdfs, file.path);
  if (!status || (file.version !== ANY_VERSION && versionOf(status) !== file.version)) return void answer?.destroy();
  if (opened.status === "rejected") throw opened.reason;
  return answer;
}

async function write(hdfs: WebHdfs, path: string, body: Readable | string): Promise<void> {
  const answer = await hdfs.transfer("CREATE", inHdfs(path), { overwrite: true }, body);
  if (!answer?.resume()) throw new Error("it was removed while it was written");
}

async function remove(hdfs: WebHdfs, path: string, recursive: boolean): Promise<void> {
  await hdfs.json("DELETE", inHdfs(path), { recursive });
}

/** A file shows while it is written, so it is written aside. A plain RENAME never replaces a file. */
async function writeNew(hdfs: WebHdfs, path: string, text: string): Promise<boolean> {
  if (await statusOf(hdfs, path)) return false;
  const draft = childOf(parentOf(path), `.${randomUUID()}`);
  await write(hdfs, draft, text);
  const written = await statusOf(hdfs, draft);
  if ((await hdfs.json<Outcome>("RENAME", inHdfs(draft), { destination: inHdfs(path) }))?.boolean) return true;
  await remove(hdfs, draft, false);
  // A rename whose answer was lost is sent again, and then fails.
  return written !== undefined && (await statusOf(hdfs, path))?.fileId === written.fileId;
}

/** With OVERWRITE a rename is as POSIX's: it replaces a file, and fails for a folder that holds something. */
async function move(hdfs: WebHdfs, from: string, to: string): Promise<void> {
  await hdfs.json("MKDIRS", inHdfs(parentOf(to)));
  const parameters = { destination: inHdfs(to), renameoptions: "OVERWRITE" };
  const outcome = await hdfs.json<Outcome>("RENAME", inHdfs(from), parameters);
  if (!outcome || outcome.boolean === false) throw new Error("the first is missing, or the second is in the way");
  if (outcome.boolean === undefined) return;
  // Only a gateway that ignores the option answers so. It has put the source inside any folder that was in the way.
  const inside = childOf(to, baseName(from));
  if ((await statusOf(hdfs, to))?.type !== "DIRECTORY" || !(await statusOf(hdfs, inside))) return;
  await hdfs.json("RENAME", inHdfs(inside), { destination: inHdfs(from) });
  throw new Error("a folder is in the way");
}

async function copyPermissions(hdfs: WebHdfs, from: string, to: string): Promise<void> {
  const [old, fresh] = await Promise.all([statusOf(hdfs, from), statusOf(hdfs, to)]);
  if (old?.type !== "DIRECTORY" || !fresh) return;
  let mode = Number.parseInt(old.permission, 8) | OWNER_BITS;
  // What one group was allowed must not pass to another.
  if (old.group !== fresh.group)
    await hdfs.json("SETOWNER", inHdfs(to), { group: old.group }).catch(() => (mode &= ~GROUP_BITS));
  await hdfs.json("SETPERMISSION", inHdfs(to), { permission: mode.toString(8) });
}

function hdfsFiles(hdfs: WebHdfs): FileSystem {
  const stat = async (path: string): Promise<Entry | undefined> => {
    const status = await doing("look up", path, () => statusOf(hdfs, path));
    return status && entryOf(path, status);
  };
  return {
    movesFolders: true,
    commitPatienceMs: COMMIT_PATIENCE_MS,
    open: file => versionedInput(file, (start, end) => read(hdfs, file, start, end), OPEN_BYTES),
    create: path => streamedOutput(body => doing("write", path, () => write(hdfs, path, body))),
    stat,
    stamp: path => stat(path).then(entry => (entry?.kind === "file" ? entry.version : undefined)),
    list: folder => doing("list", folder, () => list(hdfs, folder)),
    makeFolder: async path => void (await doing("create", path, () => hdfs.json("MKDIRS", inHdfs(path)))),
    writeNew: (path, text) => doing("write", path, () => writeNew(hdfs, path, text)),
    move: (from, to) => doing("move", `${from} to ${to}`, () => move(hdfs, from, to)),
    remove: ({ kind, path }) => doing("remove", path, () => remove(hdfs, path, kind === "folder")),
    copyPermissions: (from, to) => doing("set the permissions of", to, () => copyPermissions(hdfs, from, to)),
    // A file that has been closed is on its DataNodes.
    async flush() {},
  };
}

export const HDFS_STORE: Store<HdfsTarget> = {
  find: findNameNodes,
  connect: async ({ target, credentials }) => hdfsFiles(new WebHdfs(target, (await credentials()).secrets.delegation)),
};
