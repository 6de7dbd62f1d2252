import { HibanaError } from "#base";

export function changedError(path: string): HibanaError {
  return new HibanaError(
    `${path} was changed or removed after this program listed it, so its partitions would not fit together. ` +
      "Wait until it is complete or read a copy, and call the source (such as sc.textFile) again. If it is of a " +
      "Delta table, VACUUM may have deleted it: read a later version.",
  );
}

const CURES: Record<string, string> = {
  EACCES: "permission is denied. Give this user access to it, or choose another path",
  EPERM: "permission is denied. Give this user access to it, or choose another path",
  EROFS: "the file system is read-only. Choose another path",
  ENOSPC: "the disk is full. Free some space, or choose another path",
  EDQUOT: "the disk quota is used up. Free some space, or choose another path",
  ENOTDIR: "a part of the path is a file, not a folder. Choose another path",
  EEXIST: "a file is in the way. Remove it, or choose another path",
  ELOOP: "its symbolic links form a loop. Mend the links",
  ENAMETOOLONG: "the name is too long. Choose a shorter one",
  EBUSY: "it is a mount point or in use. Choose a folder inside it",
};

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException)?.code;

/** Puts a system error that the user can mend into words, and leaves any other as it is. */
export function explained(error: unknown, verb: string, path: string): unknown {
  const cure = CURES[errorCode(error) ?? ""];
  return cure ? new HibanaError(`Cannot ${verb} ${path}: ${cure}.`, { cause: error }) : error;
}
