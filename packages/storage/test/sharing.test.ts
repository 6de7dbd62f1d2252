// What a folder on a disk goes through when several programs use it.
import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { folderOf, namesIn } from "../../../test/files/folder.ts";
import { type FileSystem, LOCAL_FILES as files, listInput } from "../src/index.ts";
import { read, save, staged } from "./interruptions.ts";

const freshPath = () => `${folderOf()}/out`;
const days = (text: string) => ({ "day=1/part-00000": text, "day=2/part-00000": text });

/** Runs `meanwhile` after each listing of a folder whose name ends so, for `times` listings. */
function interleaved(ending: string, meanwhile: () => Promise<void>, times = 1): FileSystem {
  const list = async (folder: string) => {
    const entries = await files.list(folder);
    if (folder.endsWith(ending) && times-- > 0) await meanwhile();
    return entries;
  };
  return { ...files, list };
}

describe("a reader", () => {
  test.each([
    ["overwrite", "out", ["new", "new"]],
    ["overwrite-partitions", "out", ["new", "new"]],
    ["overwrite-partitions", "out/day=*", ["new", "new"]],
    ["overwrite-partitions", "o*/*/part-*", ["new", "new"]],
    ["append", "out", ["new", "new", "old", "old"]],
    ["append", ".", ["new", "new", "old", "old"]],
  ] as const)("sees all of an %s that comes while it lists %s", async (mode, path, texts) => {
    const folder = folderOf();
    await save(files, `${folder}/out`, "error", days("old"));
    const crossed = interleaved("day=1", () => save(files, `${folder}/out`, mode, days("new")));
    expect(await read(crossed, `${folder}/${path}`)).toEqual(texts);
  });

  test("gets whole appends, though one comes during every listing", async () => {
    const output = freshPath();
    await save(files, output, "error", days("0"));
    let appends = 0;
    const busy = interleaved("day=1", () => save(files, output, "append", days(`${++appends}`)), Infinity);
    const texts = await read(busy, output);
    expect(texts.length).toBeGreaterThanOrEqual(2);
    expect(texts).toEqual([...new Set(texts)].flatMap(text => [text, text]));
  });

  test("of one partition finishes the commit of its table", async () => {
    const output = freshPath();
    await save(files, output, "error", days("old"));
    const failing = {
      ...files,
      move: (from, to) => (to.includes("day=2") ? Promise.reject(new Error("Cut off.")) : files.move(from, to)),
    };
    await expect(save(failing, output, "overwrite-partitions", days("new"))).rejects.toThrow(/cannot be finished/);
    expect(await read(files, `${output}/day=1`)).toEqual(["new"]);
  });
});

test.each([
  [true, ["new", "old"]],
  [false, ["new"]],
])("a journal of version 1 with keepsOld %s is finished", async (keepsOld, texts) => {
  const work = "_hibana-1f2e3d4c-4242-00112233445566ff";
  const output = folderOf({
    "part-00001": "old",
    [`${work}/staging/3-0`]: "new",
    _COMMITTING: `{"version":1,"work":"${work}","keepsOld":${keepsOld},"parts":[{"staged":"3-0","name":"part-00000","bytes":3}]}`,
  });
  expect(await read({ ...files, commitPatienceMs: 20 }, output)).toEqual(texts);
  expect(namesIn(output).filter(name => name.startsWith("_"))).toEqual(["_SUCCESS"]);
});

test("appends at once keep every part, and leave no work folder", async () => {
  const output = freshPath();
  await save(files, output, "error", { "part-00000": "first" });
  await Promise.all(Array.from({ length: 8 }, (_, i) => save(files, output, "append", { a: `${i}`, b: `${i}` })));
  expect(await read(files, output)).toHaveLength(17);
  expect(namesIn(output)).toHaveLength(18);
});

test("an append works on a disk with no hard links", async () => {
  const link = vi.spyOn(fs, "linkSync").mockImplementation(() => {
    throw Object.assign(new Error("not permitted"), { code: "EPERM" });
  });
  onTestFinished(() => link.mockRestore());
  const output = freshPath();
  for (const text of ["a", "b"]) await save(files, output, "append", { part: text });
  expect(await read(files, output)).toEqual(["a", "b"]);
});

test.each([0o700, 0o2770])("an overwrite keeps the mode %i, also for what it stages", async mode => {
  const output = freshPath();
  await save(files, output, "error", { part: "old" });
  fs.chmodSync(output, mode);
  const { pending, parts } = await staged(files, output, "overwrite", { part: "new" });
  expect(fs.statSync(`${pending.staging}/..`).mode & 0o7777).toBe(mode);
  await pending.commit(parts).finally(() => pending.close());
  expect(fs.statSync(output).mode & 0o7777).toBe(mode);
});

test("a dynamic overwrite replaces a partition however another tool spelt it", async () => {
  const output = folderOf({ "City=San%20Jose/a": "old", "City=Oslo/a": "kept" });
  await save(files, output, "overwrite-partitions", { "city=San Jose/part": "new" });
  expect(await read(files, output)).toEqual(["kept", "new"]);
});

test("a file that is replaced with the same size and time counts as changed", async () => {
  const path = `${folderOf()}/in`;
  const put = (text: string) => {
    fs.writeFileSync(path, text);
    fs.utimesSync(path, 1, 1);
    return fs.statSync(path).ctimeMs;
  };
  const changedAt = put("old");
  const input = files.open(await files.stat(path));
  // The kernel's clock moves in ticks.
  while (put("new") === changedAt);
  expect(() => input.range(0, 3).read(Buffer.alloc(3), 0)).toThrow(/was changed or removed/);
  input.close();
});

test.each([
  ["{a}", undefined, ["a/1.csv", "a/2.txt"]],
  ["{a,{b}}/*", undefined, ["a/1.csv", "a/2.txt", "b/3.csv"]],
  ["b", undefined, ["b/3.csv"]],
  [".", "*.csv", ["a/1.csv", "b/3.csv"]],
  ["*/*", "{2,3}.*", ["a/2.txt", "b/3.csv"]],
])("%s with the filter %s lists %j", async (path, nameFilter, names) => {
  const workingFolder = folderOf({ "a/1.csv": "", "a/2.txt": "", "b/3.csv": "", "b/4.csv._COPYING_": "" });
  const found = await listInput([path], {
    subfolders: "all",
    workingFolder,
    nameFilter,
    fileSystemOf: async () => files,
  });
  expect(found.map(({ file }) => file.path.slice(workingFolder.length + 1))).toEqual(names);
});
