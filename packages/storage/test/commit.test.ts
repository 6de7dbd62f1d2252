import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { DriverFileService, LOCAL_FILES as files, PendingOutput } from "../src/index.ts";
import { interruptEachStep, read, save, staged } from "./interruptions.ts";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-commit-"));
afterAll(() => fs.rmSync(root, { recursive: true }));
const fresh = () => fs.mkdtempSync(`${root}/`);

test.each(["error", "overwrite", "append", "overwrite-partitions"] as const)(
  "a save in the mode %s that stops at any step leaves the old output or the new",
  async mode => {
    expect((await interruptEachStep(files, fresh(), mode)).join(" ")).toMatch(/^(old ){2,}(new ?){2,}$/);
  },
);

test("a save into a partition does not go on when the look for its table's unfinished commit fails", async () => {
  const table = fresh();
  const stamp = file => (file === `${table}/_COMMITTING` ? Promise.reject(new Error("503")) : files.stamp(file));
  await expect(PendingOutput.begin({ ...files, stamp }, `${table}/day=1`, "append")).rejects.toThrow("503");
});

test("only the attempts that were reported are published, and nothing else remains", async () => {
  const folder = fresh();
  const { pending, parts } = await staged(files, `${folder}/out`, "error", { "part-00000": "winner" });
  fs.writeFileSync(`${pending.staging}/7-0`, "loser");
  await pending.commit(parts);
  await pending.close();
  expect(fs.readdirSync(folder, { recursive: true }).sort()).toEqual(["out", "out/_SUCCESS", "out/part-00000"]);
  expect(await read(files, `${folder}/out`)).toEqual(["winner"]);
});

test.each([
  ["missing", (file: string) => fs.rmSync(file)],
  ["cut short", (file: string) => fs.truncateSync(file, 1)],
])("a part that is %s fails the save, and the old output stays", async (_, damage) => {
  const output = `${fresh()}/out`;
  await save(files, output, "error", { "part-00000": "old" });
  const { pending, parts } = await staged(files, output, "overwrite", { "part-00000": "new" });
  damage(`${pending.staging}/${parts[0].staged}`);
  await expect(pending.commit(parts)).rejects.toThrow(/part-00000 .* is missing from .* or cut short/);
  await pending.close();
  expect(await read(files, output)).toEqual(["old"]);
});

describe("two saves to one path", () => {
  const race = async (mode: "error" | "overwrite" | "append") => {
    const output = `${fresh()}/out`;
    const saves = [
      await staged(files, output, mode, { "part-00000": "a0", "part-00001": "a1" }),
      await staged(files, output, mode, { "part-00000": "b0" }),
    ];
    const ends = await Promise.allSettled(saves.map(({ pending, parts }) => pending.commit(parts)));
    for (const { pending } of saves) await pending.close();
    return { refusals: ends.flatMap(end => end.reason?.message ?? []), found: await read(files, output) };
  };

  test("are not mixed: by default one is refused", async () => {
    const { refusals, found } = await race("error");
    expect(refusals).toEqual([expect.stringMatching(/already exists/)]);
    expect([["a0", "a1"], ["b0"]]).toContainEqual(found);
  });

  test("are not mixed when both overwrite", async () => {
    const { refusals, found } = await race("overwrite");
    expect(refusals).toEqual([]);
    expect([["a0", "a1"], ["b0"]]).toContainEqual(found);
  });

  test("are both kept when both append", async () => {
    expect(await race("append")).toEqual({ refusals: [], found: ["a0", "a1", "b0"] });
  });
});

test("a journal that names a file outside its folder is refused", async () => {
  const folder = fresh();
  await save(files, `${folder}/out`, "error", { "part-00000": "old" });
  const work = `_hibana-${"0".repeat(8)}-1-${"0".repeat(16)}`;
  const parts = [{ staged: "0-0", name: "../elsewhere", bytes: 1 }];
  fs.writeFileSync(`${folder}/out/_COMMITTING`, JSON.stringify({ version: 1, work, keepsOld: false, parts }));
  await expect(read(files, `${folder}/out`)).rejects.toThrow(/_COMMITTING marks an unfinished save, but is damaged/);
  expect(fs.readFileSync(`${folder}/out/part-00000`, "utf8")).toBe("old");
});

test("the driver serves only the files that were listed, and writes only for a running save", async () => {
  const folder = fresh();
  for (const name of ["listed", "other"]) fs.writeFileSync(`${folder}/${name}`, name);
  const [listed, other] = [await files.stat(`${folder}/listed`), await files.stat(`${folder}/other`)];
  const service = new DriverFileService();
  service.allowReading(listed);
  expect(String(service.read({ file: listed, start: 1, end: 4 }))).toBe("ist");
  expect(() => service.read({ file: other, start: 0, end: 1 })).toThrow(/no input of this application/);

  const staging = fresh();
  const write = (path: string) => service.write({ path, position: 0, bytes: Buffer.from("x") });
  const endSave = service.allowWriting(staging);
  await write(`${staging}/1-0`);
  for (const path of [other.path, `${staging}/..`, `${staging}/../1-0`]) {
    await expect(write(path)).rejects.toThrow(/belongs to no running save/);
  }
  endSave();
  await expect(write(`${staging}/2-0`)).rejects.toThrow(/belongs to no running save/);
  expect(fs.readdirSync(staging)).toEqual(["1-0"]);
});
