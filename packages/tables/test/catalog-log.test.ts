import fs from "node:fs";
import { expect, test } from "vitest";
import { LOCAL_FILES } from "#storage";
import { CatalogLog } from "#tables";
import { folderOf } from "../../../test/files/folder.ts";

// Waiting for the disk is most of a commit's time.
const files = { ...LOCAL_FILES, flush: async () => {} };
const logAt = (folder, own = files) => new CatalogLog(folder, async () => own);
const countUp = entries => ({ put: [{ kind: "database", name: `d${entries.size}`, properties: {} }] });

test("writers that race each decide on the latest catalog, and a reader needs only the last hundred commits", async () => {
  const folder = folderOf();
  const writers = [logAt(folder), logAt(folder), logAt(folder)];
  await Promise.all(
    writers.map(async log => {
      for (let i = 0; i < 35; i++) await log.commit(countUp);
    }),
  );
  fs.writeFileSync(`${folder}/0000000099.json`, "never read");
  expect([(await logAt(folder).read()).size, logAt(folder).readSync().size]).toEqual([105, 105]);
});

test("a write that succeeded but is reported as taken commits once", async () => {
  const log = logAt(folderOf(), { ...files, writeNew: (...args) => files.writeNew(...args).then(() => false) });
  await log.commit(countUp);
  expect([...(await log.read()).keys()]).toEqual(["d0"]);
});

test("a commit is read while its writer removes the draft that is linked to it", async () => {
  const folder = folderOf();
  await logAt(folder).commit(countUp);
  const open = file => files.open({ ...file, version: file.version.replace(/\d+$/, "an earlier change time") });
  expect((await logAt(folder, { ...files, open }).read()).size).toBe(1);
});

test("a catalog that was deleted is not remembered", async () => {
  const folder = folderOf();
  const log = logAt(folder);
  await log.commit(countUp);
  fs.rmSync(folder, { recursive: true });
  expect((await log.read()).size).toBe(0);
});

test.each([
  [{ "0000000000.json": '{"version":1,"pu' }, /0000000000.json is missing or damaged/],
  [{ "0000000001.json": '{"version":1}' }, /0000000000.json is missing or damaged/],
  [{ "0000000000.json": '{"version":2}' }, /version 2.*Upgrade/],
])("%j is refused", async (commits, message) => {
  const log = logAt(folderOf(commits));
  await expect(log.commit(countUp)).rejects.toThrow(message);
  expect(() => log.readSync()).toThrow(message);
});
