// Paths as Windows has them, over a disk that ignores case as its own and macOS's do.
import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { type FileSystem, LOCAL_FILES, parentOf, stepsBetween } from "../src/index.ts";
import { read, save } from "./interruptions.ts";

vi.mock("node:path", async original => ({ default: (await original()).win32 }));

/** Drive C:, kept in a folder. Each name keeps the case with which it was made. */
function driveC(): FileSystem {
  const root = fs.mkdtempSync(`${os.tmpdir()}/hibana-drive-`);
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const real = (path: string): string => {
    expect(path).toMatch(/^C:[\\/]/);
    return path
      .split(/[\\/]/)
      .slice(1)
      .filter(Boolean)
      .reduce((folder, name) => {
        expect(name).not.toMatch(/[<>:"|]/);
        const present = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
        return `${folder}/${present.find(other => other.toLowerCase() === name.toLowerCase()) ?? name}`;
      }, root);
  };
  const { stat, list, stamp, makeFolder, writeNew, move, flush, remove, open, create } = LOCAL_FILES;
  return {
    movesFolders: true,
    commitPatienceMs: 0,
    stat: path => stat(real(path)).then(entry => entry && { ...entry, path }),
    list: async path =>
      (await list(real(path))).map(entry => ({
        ...entry,
        path: entry.path.replace(real(path), path.replace(/\\$/, "")),
      })),
    stamp: path => stamp(real(path)),
    makeFolder: path => makeFolder(real(path)),
    writeNew: (path, text) => writeNew(real(path), text),
    move: (from, to) => move(real(from), real(to)),
    flush: path => flush(real(path)),
    remove: entry => remove({ ...entry, path: real(entry.path) }),
    open: file => open({ ...file, path: real(file.path) }),
    create: path => create(real(path)),
  };
}

test("paths are cut at either slash, and end at the drive", () => {
  expect(["C:\\data\\out/part", "C:\\out", "C:\\", "s3://b/a\\b"].map(parentOf)).toEqual([
    "C:\\data\\out",
    "C:\\",
    "C:\\",
    "s3://b",
  ]);
  expect(stepsBetween("c:\\Data", "C:\\data\\t/day=1")).toEqual(["t", "day=1"]);
  expect(stepsBetween("C:\\data", "D:\\data\\t")).toBeUndefined();
});

test("a folder is saved in each mode, and read by a glob with backslashes", async () => {
  const files = driveC();
  for (const mode of ["error", "overwrite", "append"] as const) await save(files, "C:\\out", mode, { "a.txt": mode });
  expect(await read(files, "C:\\out\\*.txt")).toEqual(["append", "overwrite"]);
  expect(await read(files, "C:\\{out,none}\\a.txt")).toEqual(["overwrite"]);
  await expect(read(files, "C:\\none\\at\\all")).rejects.toThrow(/does not exist/);
});

test("what Windows forbids in a folder's name is escaped", async () => {
  const files = driveC();
  for (const text of ["old", "new"]) await save(files, "C:\\out", "overwrite-partitions", { "c=a <b>|/part": text });
  expect(await read(files, "C:\\out\\c=a%20%3Cb%3E%7C")).toEqual(["new"]);
});

test.each([
  ["overwrite", { "c=DE/part": "1", "c=de/part": "2" }],
  ["append", { "c=us/part": "2" }],
  ["overwrite-partitions", { "c=us/part": "2" }],
] as const)("an %s into folders that the disk cannot tell apart is refused", async (mode, parts) => {
  const files = driveC();
  await save(files, "C:\\out", "error", { "c=US/part": "kept" });
  await expect(save(files, "C:\\out", mode, parts)).rejects.toThrow(/takes the folders c=\w+ and c=\w+ for the same/);
  expect(await read(files, "C:\\out")).toEqual(["kept"]);
});
