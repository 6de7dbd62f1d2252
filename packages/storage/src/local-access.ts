import fs, { type BigIntStats } from "node:fs";
import { ANY_VERSION, type ListedFile } from "#plan";
import { changedError, errorCode, explained } from "./errors.ts";
import type { FileAccess, InputFile, OutputFile } from "./file-system.ts";

export function describeFile(path: string, stats: BigIntStats): ListedFile {
  // A copy can be given the size and the modification time of its original, but not its change time.
  const version = `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;
  return { path, size: Number(stats.size), version, modifiedMs: Number(stats.mtimeMs) };
}

const isStill = (file: ListedFile, stats: BigIntStats): boolean =>
  file.version === ANY_VERSION || describeFile(file.path, stats).version === file.version;

/** Whether this process has the very file that the driver listed, and may read it. */
export function seesSameFile(file: ListedFile): boolean {
  try {
    fs.accessSync(file.path, fs.constants.R_OK);
    return isStill(file, fs.statSync(file.path, { bigint: true }));
  } catch {
    return false;
  }
}

export function canWriteIn(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK | fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function open(file: ListedFile): InputFile {
  let fd: number;
  try {
    fd = fs.openSync(file.path, "r");
  } catch (error) {
    throw errorCode(error) === "ENOENT" ? changedError(file.path) : explained(error, "read", file.path);
  }
  const verify = (): void => {
    if (!isStill(file, fs.fstatSync(fd, { bigint: true }))) throw changedError(file.path);
  };
  return {
    localPath: file.path,
    verify,
    range(start, end) {
      let position = start;
      return {
        read(buffer, offset) {
          const wanted = Math.min(buffer.length - offset, end - position);
          if (wanted <= 0) return 0;
          const count = fs.readSync(fd, buffer, offset, wanted, position);
          // Checked after every read, since a task that stops early has used these bytes all the same.
          verify();
          if (count === 0) throw changedError(file.path);
          position += count;
          return count;
        },
        close() {},
      };
    },
    close: () => fs.closeSync(fd),
  };
}

function create(path: string): OutputFile {
  const attempt = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      throw explained(error, "write", path);
    }
  };
  let fd: number | undefined = attempt(() => fs.openSync(path, "wx"));
  const close = async (): Promise<void> => {
    const closing = fd;
    fd = undefined;
    if (closing !== undefined) attempt(() => fs.closeSync(closing));
  };
  return {
    writesAtOnce: true,
    write: bytes => attempt(() => fs.writeFileSync(fd!, bytes)),
    close,
    abort: () => close().catch(() => {}),
  };
}

/** Synchronous, so that a task over local files never waits on the event loop. */
export const LOCAL_ACCESS: FileAccess = { open, create };
