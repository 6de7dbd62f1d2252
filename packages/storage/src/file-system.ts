import type { ListedFile } from "#plan";

/** Gives a range of bytes in order. A local file answers at once, and any other with a promise when it must wait. */
export interface ByteReader {
  /** Fills some of `buffer` from `offset` on and gives the count, which is 0 only at the end. */
  read(buffer: Buffer, offset: number): number | Promise<number>;
  close(): void;
}

/** One version of a file. Reading fails if the file has changed since it was listed. */
export interface InputFile {
  /** Set when this process can open the file itself. */
  localPath?: string;
  range(start: number, end: number): ByteReader;
  /** Throws if the file changed while it was read through `localPath`. */
  verify(): void;
  close(): void;
}

export interface OutputFile {
  /** Set where `write` is done with the bytes when it returns, so that the caller may use their memory again. */
  writesAtOnce?: boolean;
  /** Takes over `bytes`. A promise asks the caller to wait before it writes more. */
  write(bytes: Uint8Array): void | Promise<void>;
  close(): Promise<void>;
  /** Never fails. What was written stays until its staging folder is removed. */
  abort(): Promise<void>;
}

/** What a task needs of a file system. */
export interface FileAccess {
  open(file: ListedFile): InputFile;
  /** The folder must exist, where folders do. */
  create(path: string): OutputFile;
}

/** The size is NaN for what has a name but no contents to split: a pipe, a device or a broken link. */
export type Entry = ({ kind: "file" } & ListedFile) | { kind: "folder"; path: string };

/** What the driver needs besides, to list the input of a job and to commit its output. */
export interface FileSystem extends FileAccess {
  /** Whether `move` takes a whole folder, in one step. */
  movesFolders: boolean;
  /** How long others wait for a commit whose writer may be alive, before they finish it themselves. */
  commitPatienceMs: number;
  stat(path: string): Promise<Entry | undefined>;
  /** Differs for each time that the file was written, even with the same contents. A missing file has none. */
  stamp(path: string): Promise<string | undefined>;
  /** What is directly in a folder, in no set order. A missing folder is empty. */
  list(folder: string): Promise<Entry[]>;
  makeFolder(path: string): Promise<void>;
  /**
   * Writes a small file in one step. Gives false, and writes nothing, if the path is taken. A store that turns out to
   * have no way to do that at once leaves it to `otherwise`, if that is given.
   */
  writeNew(path: string, text: string, otherwise?: () => Promise<boolean>): Promise<boolean>;
  /** Makes the folders that `to` needs. An object store copies, so `from` may remain. */
  move(from: string, to: string): Promise<void>;
  /** Waits until a file would outlast a power cut. */
  flush(path: string): Promise<void>;
  /**
   * Removes a file, or a folder with all that is in it. A missing one is no error. An object store asks `mayGoOn`
   * before each object.
   */
  remove(entry: Pick<Entry, "kind" | "path">, mayGoOn?: () => Promise<boolean>): Promise<void>;
  /** Gives a folder the permissions and the group of `from`, if that is a folder. Set where folders have them. */
  copyPermissions?(from: string, to: string): Promise<void>;
  /** Set for a store that a shell cannot reach. Has a folder removed when this process ends, unless called off. */
  removeAtDeath?(folder: string): () => void;
}

/** How a task asks its driver for what it cannot reach itself. */
export type CallDriver = (method: string, argument: unknown) => Promise<unknown>;
