import { once } from "node:events";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeRecords, encodeRecords, NO_CLASSES } from "#records";
import { MISSING } from "../src/transfer/serve.ts";
import {
  eventually,
  filesIn,
  type Link,
  mapStage,
  Network,
  numbers,
  reduceStage,
  resultOf,
  SHUFFLE,
  SOURCE,
  sourceStage,
} from "./harness.ts";

const COUNT = { kind: "count" } as const;
const COLLECT = { kind: "collect" } as const;
const IN_MEMORY = { memory: true, disk: false, replicas: 2 };
const READ_SHUFFLE = { shuffles: [{ node: SHUFFLE, partition: 0, version: 1 }] };
/** Runs until it is killed. */
const ENDLESS = numbers(0, 2 ** 50);

const blockFiles = (network: Network) => filesIn(network.workDir).filter(file => !file.endsWith(".proof"));

/** Runs one map task on "a" for each count, and tells "b" where the outputs are. */
async function shuffled(counts: number[], settings = {}) {
  const network = new Network();
  network.add("a");
  network.add("b");
  const [a, b] = ["a", "b"].map(id => network.link(id, { settings }));
  const outputs = [];
  for (const [index, count] of counts.entries()) {
    const { output } = await a.run(mapStage(), numbers(index * 10, count));
    outputs.push({ executor: "a", block: output.block });
  }
  b.send({ type: "map-outputs", shuffle: SHUFFLE, version: 1, outputs });
  return { network, a, b, outputs };
}

async function bytesOf(answer: AsyncIterable<Uint8Array>) {
  const chunks = [];
  for await (const chunk of answer) chunks.push(chunk);
  return Buffer.concat(chunks);
}

describe("shuffle input", () => {
  test("comes from a peer in one request, in map order, however the answer is cut", async () => {
    const { network, b } = await shuffled([2, 0, 3]);
    network.carry = async function* (answer) {
      for (const byte of await bytesOf(answer)) yield Uint8Array.of(byte);
    };
    expect(resultOf(await b.run(reduceStage(COLLECT), READ_SHUFFLE))).toEqual([0, 1, 20, 21, 22]);
    expect(network.requests).toHaveLength(1);
  });

  test.each([0.1, 0.6, 0.99])("is resumed when its connection is reset %d of the way through", async fraction => {
    const { network, b } = await shuffled([3, 40_000, 40_000]);
    network.carry = async function* (answer) {
      network.carry = next => next;
      const bytes = await bytesOf(answer);
      yield bytes.subarray(0, Math.floor(bytes.length * fraction));
      throw new Error("read ECONNRESET");
    };
    expect(resultOf(await b.run(reduceStage(COUNT), READ_SHUFFLE))).toEqual([80_003]);
    expect(network.requests).toHaveLength(2);
  });

  test("goes through a file when it is large, which goes with the task", async () => {
    const { network, b } = await shuffled([5, 600_000, 300_000]);
    expect(resultOf(await b.run(reduceStage(COUNT), READ_SHUFFLE))).toEqual([900_005]);
    await eventually(() => expect(blockFiles(network)).toHaveLength(3));
  });

  test("is read straight from the disk of a peer that has proved to share it", async () => {
    const { network, b } = await shuffled([2, 1], { "spark.shuffle.readHostLocalDisk": true });
    for (let i = 0; i < 2; i++) expect(resultOf(await b.run(reduceStage(COLLECT), READ_SHUFFLE))).toEqual([0, 1, 10]);
    expect(network.requests.flatMap(request => request.items.map(item => item.kind))).toEqual(["disk"]);
  });

  test("is reported lost, with the block to blame, when it is missing, cut short or out of reach", async () => {
    const { network, b, outputs } = await shuffled([2, 2]);
    const lost = { status: "input-lost", node: SHUFFLE };
    network.carry = async function* (answer) {
      yield (await bytesOf(answer)).subarray(0, -1);
    };
    expect(await b.run(reduceStage(COUNT), READ_SHUFFLE)).toMatchObject({ ...lost, unreachable: true });

    network.carry = answer => answer;
    fs.truncateSync(blockFiles(network).find(file => file.endsWith(outputs[1].block))!, 10);
    expect(await b.run(reduceStage(COUNT), READ_SHUFFLE)).toMatchObject({
      ...lost,
      from: outputs[1],
      unreachable: false,
    });

    network.carry = async function* (_answer, signal) {
      yield new Uint8Array();
      b.send({ type: "peers", joined: [], left: "a" });
      signal.throwIfAborted();
      await once(signal, "never");
    };
    expect(await b.run(reduceStage(COUNT), READ_SHUFFLE)).toMatchObject({
      ...lost,
      from: outputs[0],
      unreachable: true,
    });
  });

  test("is fetched for only the next few tasks, while the one before still computes", async () => {
    const { network, b } = await shuffled([2]);
    const endless = b.launch(mapStage(), ENDLESS);
    const stage = reduceStage(COUNT);
    const tasks = Array.from({ length: 50 }, () => b.launch(stage, READ_SHUFFLE));
    await eventually(() => expect(network.requests).toHaveLength(3));
    b.send({ type: "kill", task: endless });
    for (const task of tasks) expect(resultOf(await b.outcome(task))).toEqual([2]);
  });
});

test("a peer's request reaches only the named application's blocks, by valid names", async () => {
  const { network, outputs } = await shuffled([2]);
  network.link("a", { application: "other" });
  const ask = (application: string, name: string) =>
    bytesOf(network.executors.get("a")!.serve({ application, items: [{ kind: "block", name, part: 0 }] }));
  expect((await ask("app", outputs[0].block)).readDoubleLE()).toBeGreaterThan(0);
  expect((await ask("other", outputs[0].block)).readDoubleLE()).toBe(MISSING);
  expect((await ask("unknown", outputs[0].block)).readDoubleLE()).toBe(MISSING);
  await expect(ask("other", `../../app1/blocks/${outputs[0].block}`)).rejects.toThrow(/not the name of a block/);
});

describe("blobs", () => {
  const split = (blob: string) => ({
    splits: [{ node: SOURCE, partition: 0, split: { kind: "blob", blob } as const }],
  });
  const frames = encodeRecords(["x", "y"], NO_CLASSES);

  test("are asked for once, come from a peer, and else from the driver", async () => {
    const network = new Network();
    network.add("a");
    network.add("b");
    const [a, b] = [network.link("a"), network.link("b")];
    a.send({ type: "blob", blob: "shared", bytes: frames.subarray(0, 5), last: false });
    a.send({ type: "blob", blob: "shared", bytes: frames.subarray(5), last: true });
    const stage = sourceStage(COLLECT);
    const tasks = ["shared", "shared", "other"].map(blob => b.launch(stage, split(blob)));
    b.send({ type: "blob-at", blob: "shared", executor: "a" }, { type: "blob-at", blob: "other", executor: "a" });
    await b.next("need-blob", message => message.fromDriver);
    b.send({ type: "blob", blob: "other", bytes: frames, last: true });
    for (const task of tasks) expect(resultOf(await b.outcome(task))).toEqual(["x", "y"]);
    expect(b.all("need-blob").map(({ blob, fromDriver }) => `${blob} ${fromDriver}`)).toEqual([
      "shared false",
      "other false",
      "other true",
    ]);
  });

  test("fail their tasks for good once gone, and cannot be written outside the application's folder", async () => {
    const network = new Network();
    network.add("a");
    const a = network.link("a");
    const task = a.launch(sourceStage(COLLECT), split("destroyed"));
    a.send({ type: "blob-gone", blob: "destroyed", reason: "It was destroyed" });
    expect(await a.outcome(task)).toMatchObject({ retryable: false, error: { message: "It was destroyed" } });
    expect(() => a.send({ type: "blob", blob: "../out", bytes: frames, last: true })).toThrow(/not the name/);
    expect(filesIn(network.workDir)).toEqual([]);
  });
});

test("a replica serves after the original is dropped, and a copy that fails is reported", async () => {
  const network = new Network();
  network.add("a");
  const replicaHost = network.add("b");
  const [a, b] = [network.link("a"), network.link("b")];
  const stage = sourceStage(COLLECT, IN_MEMORY);
  const [{ block }] = (await a.run(stage, numbers(0, 3))).cached;
  b.send({ type: "replicate", from: { executor: "a", block }, policy: IN_MEMORY });
  b.send({ type: "replicate", from: { executor: "a", block: "absent" }, policy: IN_MEMORY });
  expect(await b.next("replicated")).toMatchObject({ block });
  expect(await b.next("evicted")).toMatchObject({ blocks: ["absent"] });
  a.send({ type: "drop-blocks", blocks: [block] });
  const cached = [{ node: SOURCE, partition: 0, location: { executor: "b", block } }];
  expect(resultOf(await a.run(stage, { cached }))).toEqual([0, 1, 2]);
  expect(replicaHost.status().cachedBytes).toBeGreaterThan(0);
  await b.attachment.close();
  expect(replicaHost.status().cachedBytes).toBe(0);
});

test("a large result is read in pieces", async () => {
  const network = new Network();
  network.add("a");
  const a = network.link("a");
  const { output } = await a.run(sourceStage(COLLECT), numbers(0, 1_000_000));
  const length = 777_777;
  const pieces: Uint8Array[] = [];
  while (pieces.every(piece => piece.length === length)) {
    const request = pieces.length;
    a.send({ type: "read-result", request, block: output.block, offset: request * length, length });
    pieces.push((await a.next("result-piece", message => message.request === request)).bytes);
  }
  const records = decodeRecords(Buffer.concat(pieces), NO_CLASSES);
  expect([records.length, records.every((record, index) => record === index)]).toEqual([1_000_000, true]);
});

describe("cores", () => {
  const endless = (link: Link, count: number) => Array.from({ length: count }, () => link.launch(mapStage(), ENDLESS));
  const running = (network: Network) =>
    network.executors
      .get("a")!
      .status()
      .applications.map(({ runningTasks }) => runningTasks);

  test("pass to a second application at the next task boundary, and back when it falls idle", async () => {
    const network = new Network();
    network.add("a", { cores: 2 });
    const [first, second] = ["first", "second"].map(application => network.link("a", { application }));
    const [firstTask] = endless(first, 4);
    const [secondTask] = endless(second, 1);
    expect(running(network)).toEqual([2, 0]);
    expect(await first.next("share")).toMatchObject({ cores: 1 });
    first.send({ type: "kill", task: firstTask });
    expect(await first.outcome(firstTask)).toEqual({ status: "withdrawn" });
    expect(running(network)).toEqual([1, 1]);
    second.send({ type: "kill", task: secondTask });
    await first.next("share", message => message.cores === 2);
    expect(running(network)).toEqual([2, 0]);
  });

  test("are taken several at a time under spark.task.cpus", () => {
    const network = new Network();
    network.add("a", { cores: 3 });
    endless(network.link("a", { settings: { "spark.task.cpus": 2 } }), 2);
    expect(running(network)).toEqual([1]);
  });

  test("a recall or a drain takes back only tasks that have not started", async () => {
    const network = new Network();
    const executor = network.add("a");
    const a = network.link("a");
    const [started, recalled, waiting] = endless(a, 3);
    a.send({ type: "recall", task: started }, { type: "recall", task: recalled });
    expect(await a.outcome(recalled)).toEqual({ status: "withdrawn" });
    let drained = false;
    const draining = executor.drain().then(() => (drained = true));
    for (const task of [waiting, ...endless(a, 1)]) expect(await a.outcome(task)).toEqual({ status: "withdrawn" });
    expect([drained, running(network)]).toEqual([false, [1]]);
    a.send({ type: "kill", task: started });
    await draining;
  });
});

test("a slot that is killed costs only its task, whose files are removed", async () => {
  const network = new Network();
  const executor = network.add("a");
  const a = network.link("a");
  const victim = a.launch(mapStage(), ENDLESS);
  const next = a.launch(sourceStage(COUNT), numbers(0, 7));
  await eventually(() => expect(blockFiles(network)).not.toEqual([]));
  process.kill(executor.status().slots[0], "SIGKILL");
  expect(await a.outcome(victim)).toMatchObject({
    retryable: true,
    error: { message: expect.stringContaining("SIGKILL") },
  });
  expect(resultOf(await a.outcome(next))).toEqual([7]);
  await eventually(() => expect(blockFiles(network)).toEqual([]));
});

test("a slot that cannot be set up fails its task, and is not replaced for ever", async () => {
  const network = new Network();
  network.add("a");
  const a = network.link("a");
  const [folder] = fs.readdirSync(network.workDir);
  fs.writeFileSync(`${network.workDir}/${folder}/app1/scratch1`, "in the way");
  expect(await a.run(sourceStage(COUNT), numbers(0, 1))).toMatchObject({ status: "failed", error: { code: "EEXIST" } });
});

test("an application's slots and files go with it, and the executor's when it stops", async () => {
  const { network, a } = await shuffled([2]);
  const [slot] = network.executors.get("a")!.status().slots;
  a.launch(mapStage(), ENDLESS);
  await a.attachment.close();
  expect(() => process.kill(slot, 0)).toThrow(/ESRCH/);
  expect(filesIn(network.workDir)).toEqual([]);
  for (const executor of network.executors.values()) await executor.stop();
  expect(fs.readdirSync(network.workDir)).toEqual([]);
});
