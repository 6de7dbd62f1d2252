import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { availableCores, stateOfOwner } from "../src/index.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-machine-"));
const [held, dropped, plain, absent] = ["held", "dropped", "plain", "absent"].map(name => path.join(folder, name));
execFileSync("mkfifo", [held, dropped]);
fs.writeFileSync(plain, "");
const descriptor = fs.openSync(held, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
afterAll(() => {
  fs.closeSync(descriptor);
  fs.rmSync(folder, { recursive: true });
});

const [living, ended] = [process.ppid, spawnSync("true").pid];
const own = path => ({ path, heldBy: "owner" });
const watched = path => ({ path, heldBy: "watcher" });

test.each([
  ["a running process", "alive", { pid: living }],
  ["a process that ended", "dead", { pid: ended }],
  ["a process of another host", "unknown", { pid: ended, isOnThisHost: false }],
  ["this process", "alive", { pid: process.pid, seenAtMs: Date.now() }],
  ["an earlier process with this one's id", "dead", { pid: process.pid, seenAtMs: 0 }],
  ["another container that holds its sign", "alive", { pid: ended, isOnThisHost: false, sign: own(held) }],
  ["one that dropped its sign, though its id is in use", "dead", { pid: living, sign: own(dropped) }],
  ["a running process with a plain file for a sign", "alive", { pid: living, sign: own(plain) }],
  ["an ended process with a plain file for a sign", "dead", { pid: ended, sign: own(plain) }],
  ["one that outlives its watcher", "alive", { pid: living, sign: watched(dropped) }],
  ["one that died with its watcher", "dead", { pid: ended, sign: watched(dropped) }],
  [
    "one whose watcher may be starting",
    "unknown",
    { pid: ended, seenAtMs: Date.now() + 60_000, sign: watched(absent) },
  ],
  ["one that never had a watcher", "dead", { pid: ended, seenAtMs: 0, sign: watched(absent) }],
])("%s is %s", (_, state, owner) => {
  expect(stateOfOwner({ isOnThisHost: true, ...owner })).toBe(state);
});

test.each([
  [{}, os.availableParallelism()],
  [{ "cpu.max": "max 100000\n" }, os.availableParallelism()],
  [{ "cpu.max": "900000000 100000\n" }, os.availableParallelism()],
  [{ "cpu.max": "150000 100000\n" }, 1],
  [{ "cpu.max": "25000 100000\n" }, 1],
  [{ "cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n" }, 1],
  [{ "cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n" }, os.availableParallelism()],
])("the cores within a cgroup of %j", (files, cores) => {
  const cgroup = fs.mkdtempSync(`${folder}/`);
  fs.mkdirSync(`${cgroup}/cpu`);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${cgroup}/${name}`, text);
  expect(availableCores(cgroup)).toBe(cores);
});
