import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { MB, MemoryPlan } from "../src/memory.ts";
import { BlockCache } from "../src/storage/block-cache.ts";
import { BlockStore } from "../src/storage/block-store.ts";
import { PackageCache } from "../src/storage/package-cache.ts";
import { clearLeftovers, makeWorkFolder } from "../src/storage/work-folder.ts";
import { checkDiskProof, writeDiskProof } from "../src/transfer/disk-proof.ts";
import { eventually, temporaryFolder } from "./harness.ts";

describe("cached blocks", () => {
  function storeOf(budgetBytes: number) {
    const evicted: string[] = [];
    const cache = new BlockCache(budgetBytes);
    const store = new BlockStore(temporaryFolder(), cache, block => evicted.push(block));
    const write = (block: string, node: number, { disk = false, memory = true, bytes = 10 } = {}) => {
      fs.writeFileSync(store.path(block), "");
      return store.keep(block, bytes, node, { disk, memory, replicas: 1 });
    };
    const onDisk = (...blocks: string[]) =>
      eventually(() => expect(fs.readdirSync(store.folder).sort()).toEqual(blocks));
    return { cache, store, evicted, write, onDisk };
  }

  test("repeated scans of an RDD larger than the budget keep the same part of it", async () => {
    const { store, write, onDisk } = storeOf(30);
    for (let pass = 0; pass < 3; pass++) {
      for (let partition = 0; partition < 5; partition++) {
        if (store.has(`p${partition}-0`)) store.hold(`p${partition}-0`)();
        else write(`p${partition}-${pass}`, 1);
      }
    }
    await onDisk("p0-0", "p1-0", "p2-0");
  });

  test("another RDD displaces the least recently used block that nobody is reading", () => {
    const { store, write, evicted } = storeOf(30);
    for (const block of ["read", "touched", "old"]) write(block, 1);
    store.hold("read");
    store.hold("touched")();
    write("new1", 2);
    write("new2", 2);
    write("new3", 2);
    expect(evicted).toEqual(["old", "touched", "new3"]);
  });

  test("a block larger than the budget displaces nothing", () => {
    const { write, evicted } = storeOf(30);
    write("small", 1);
    expect(write("huge", 2, { bytes: 31 })).toBe(false);
    expect(evicted).toEqual(["huge"]);
  });

  test("disk levels stay past the budget, and no longer count towards it", async () => {
    const { cache, write, evicted, onDisk } = storeOf(10);
    write("a", 1, { disk: true });
    write("b", 2, { disk: true });
    write("c", 3, { disk: true, memory: false });
    expect([cache.usedBytes, evicted]).toEqual([10, []]);
    await onDisk("a", "b", "c");
  });

  test("a block dropped under a reader goes when the reader has finished", async () => {
    const { store, write, onDisk } = storeOf(30);
    write("held", 1);
    write("free", 1);
    const release = store.hold("held");
    store.drop("held");
    store.drop("free");
    await onDisk("held");
    release();
    await onDisk();
  });
});

describe("work folders", () => {
  test("only their owner can enter them", () => {
    expect(fs.statSync(makeWorkFolder(temporaryFolder())).mode & 0o777).toBe(0o700);
  });

  test("one that cannot be made is an error that says how to name another", () => {
    const file = path.join(temporaryFolder(), "file");
    fs.writeFileSync(file, "");
    expect(() => makeWorkFolder(file)).toThrow(/--work-dir/);
  });

  test("those of dead executors are cleared, and nothing else", async () => {
    const workDir = temporaryFolder();
    const deadPid = spawnSync("true").pid;
    const folderOf = (pid: number) => {
      const made = makeWorkFolder(workDir);
      const folder = path.join(workDir, path.basename(made).replace(`-${process.pid}-`, `-${pid}-`));
      fs.renameSync(made, folder);
      execFileSync("mkfifo", [path.join(folder, "alive")]);
      return folder;
    };
    folderOf(deadPid);
    const beforeRestart = folderOf(process.pid);
    fs.utimesSync(beforeRestart, 1, 1);
    const inAnotherContainer = folderOf(deadPid);
    const sign = fs.openSync(path.join(inAnotherContainer, "alive"), "r+");
    const kept = [
      inAnotherContainer,
      folderOf(process.ppid),
      folderOf(process.pid),
      fs.mkdtempSync(path.join(workDir, "hibana-mine-")),
    ];
    await clearLeftovers(workDir);
    fs.closeSync(sign);
    expect(fs.readdirSync(workDir).sort()).toEqual(kept.map(folder => path.basename(folder)).sort());
  });
});

test("a peer's folder is read directly only if it holds the very proof that the peer sent", () => {
  const folder = temporaryFolder();
  const file = writeDiskProof(folder);
  const proof = fs.readFileSync(file);
  expect(checkDiskProof(proof)).toBe(folder);
  fs.rmSync(file);
  expect(checkDiskProof(proof)).toBeUndefined();
  writeDiskProof(folder);
  expect(checkDiskProof(proof)).toBeUndefined();
});

test("the package cache loses its oldest entries past the limit, but none that a live application may use", async () => {
  const folder = path.join(temporaryFolder(), "packages");
  for (const [name, usedAtSeconds] of Object.entries({ a: 100, b: 200, c: 300, d: 400 })) {
    fs.mkdirSync(path.join(folder, name), { recursive: true });
    fs.writeFileSync(path.join(folder, name, "index.js"), Buffer.alloc(100_000));
    fs.utimesSync(path.join(folder, name), usedAtSeconds, usedAtSeconds);
  }
  const cache = new PackageCache(folder, 250_000);
  await cache.prune(150_000);
  expect(fs.readdirSync(folder)).toEqual(["b", "c", "d"]);
  await cache.prune(Date.now());
  expect(fs.readdirSync(folder)).toEqual(["c", "d"]);
});

test.each([
  [512, 1],
  [1024, 4],
  [16_384, 8],
])("the heaps of an executor with %i MB and %i cores fit in its memory", (megabytes, cores) => {
  const { heapMb, semiSpaceMb, spillBytes } = new MemoryPlan(megabytes * MB, cores, false).slot(1);
  expect(cores * (heapMb + 3 * semiSpaceMb)).toBeLessThan(megabytes);
  expect(spillBytes).toBeLessThan(heapMb * MB);
});
