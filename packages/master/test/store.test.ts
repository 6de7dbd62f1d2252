import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { ApplicationStore } from "../src/store.ts";

const log = pino({ level: "silent" });
const running: any = { id: "app", name: "n", state: "running", deployMode: "cluster", coresInUse: 0, submittedMs: 1 };

function freshStore() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-store-"));
  const store = new ApplicationStore(folder, log);
  onTestFinished(() => {
    store.close();
    fs.rmSync(folder, { recursive: true });
  });
  return { folder, store };
}

async function* archive(fails = false) {
  yield Buffer.from("tar");
  if (fails) throw new Error("cut");
}

test("state of another format is refused, not misread or deleted", () => {
  const { store } = freshStore();
  store.save(running);
  expect(store.load(log)).toEqual([running]);
  fs.writeFileSync(path.join(store.folderOf("app"), "state.json"), '{"version":99}');
  expect(() => store.load(log)).toThrow(/format 99.*--work-dir/);
  expect(fs.existsSync(store.folderOf("app"))).toBe(true);
});

test("an application is forgotten if its state is damaged, but not if the disk will not give it", () => {
  const { store } = freshStore();
  const file = path.join(store.folderOf("app"), "state.json");
  fs.mkdirSync(file, { recursive: true });
  expect(() => store.load(log)).toThrow(/Cannot read .*state\.json \(EISDIR\)/);
  fs.rmdirSync(file);
  fs.writeFileSync(file, '{"version":');
  expect(store.load(log)).toEqual([]);
  expect(fs.existsSync(store.folderOf("app"))).toBe(false);
});

test("an upload that is cut short leaves nothing, and a whole one goes when its application ends", async () => {
  const { store, folder } = freshStore();
  await expect(store.receive(running, archive(true), () => true)).rejects.toThrow("cut");
  expect(fs.readdirSync(path.join(folder, "applications"), { recursive: true })).toEqual([".incoming"]);
  await store.receive(running, archive(), () => true);
  expect(fs.readFileSync(store.uploadOf("app").archive, "utf8")).toBe("tar");
  store.save({ ...running, state: "finished" });
  expect(fs.readdirSync(store.folderOf("app"))).toEqual(["state.json"]);
});

test("a piece of log that is sent again is kept once", () => {
  const { store } = freshStore();
  store.save(running);
  store.appendLog("app", 0, Buffer.from("abc"));
  store.appendLog("app", 1, Buffer.from("bcde"));
  store.appendLog("app", 0, Buffer.from("ab"));
  expect(fs.readFileSync(store.logFile("app"), "utf8")).toBe("abcde");
});

test("the user's own files in a work folder are never deleted", () => {
  const { folder } = freshStore();
  const write = (name: string) => {
    const file = path.join(folder, "project", name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, "mine");
    return file;
  };
  const files = [write("incoming/orders.csv"), write("applications/report/main.ts")];
  expect(() => new ApplicationStore(path.join(folder, "project"), log).load(log)).toThrow(
    /no master wrote.*--work-dir/,
  );
  expect(files.filter(fs.existsSync)).toEqual(files);
});

test("a work folder in use is refused untouched, and is free once its master has closed it", () => {
  const { folder, store } = freshStore();
  const upload = path.join(folder, "applications/.incoming/upload-1");
  fs.mkdirSync(upload);
  expect(() => new ApplicationStore(folder, log)).toThrow(/^Another master \(process \d+ on .*--work-dir/);
  expect(fs.existsSync(upload)).toBe(true);
  store.close();
  new ApplicationStore(folder, log).close();
  expect(fs.readdirSync(folder)).toEqual(["applications"]);
});
