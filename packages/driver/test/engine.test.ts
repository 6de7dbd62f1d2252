import { setImmediate } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { decodeRecords, encodeRecords, NO_CLASSES } from "#records";
import { DataChangedError } from "../src/engine/index.ts";
import { request, startEngine } from "./scripted-backend.ts";

const RECORDS = Array.from({ length: 6000 }, (_, i) => `${i}`.padEnd(1000, "."));
const encode = (records: unknown[]) => encodeRecords(records, NO_CLASSES);
const decode = (frames: Uint8Array) => decodeRecords(frames, NO_CLASSES);
const FRAMES = encode(RECORDS);

describe("a job", () => {
  test("keeps the process alive only while it runs, and has its result blocks deleted", async () => {
    const { engine, backend } = await startEngine("a");
    const job = engine.startAction().runJob(request());
    expect(backend.busy).toBe(true);
    const { block } = await backend.succeedNext(FRAMES);
    expect(decode((await job)[0])).toEqual(RECORDS);
    expect(backend.busy).toBe(false);
    expect(backend.sent("drop-blocks")).toMatchObject([{ blocks: [block] }]);
  });

  test.each([
    ["cut short", FRAMES.subarray(0, -8)],
    ["altered", FRAMES.map((byte, at) => (at === 3_000_000 ? byte ^ 1 : byte))],
  ])("whose result block is %s computes it again", async (_, stored) => {
    const { engine, backend } = await startEngine("a");
    const job = engine.startAction().runJob(request());
    await backend.succeedNext(FRAMES, { stored });
    await backend.succeedNext(FRAMES);
    expect(decode((await job)[0])).toEqual(RECORDS);
  });

  test("rejects with its signal's reason, and kills its tasks", async () => {
    const { engine, backend } = await startEngine("a");
    const controller = new AbortController();
    const job = engine.startAction().runJob(request({ signal: controller.signal }));
    const { task } = await backend.next("launch");
    controller.abort("enough");
    await expect(job).rejects.toBe("enough");
    expect(await backend.next("kill")).toMatchObject({ task: task.id });
    await expect(engine.startAction().runJob(request({ signal: controller.signal }))).rejects.toBe("enough");
  });

  test("rejects with what its callbacks throw, and the next job runs", async () => {
    const { engine, backend } = await startEngine("a");
    const thrower = () => {
      throw new Error("mine");
    };
    await expect(engine.startAction().runJob(request({ splitOf: thrower }))).rejects.toThrow("mine");
    const job = engine.startAction().runJob(request({ onResult: thrower }));
    await backend.succeedNext(encode([1]));
    await expect(job).rejects.toThrow("mine");
  });

  test("rejects when the application is ended, as do later ones", async () => {
    const { engine, backend } = await startEngine("a");
    const job = engine.startAction().runJob(request());
    backend.listener.ended(new Error("killed"));
    await expect(job).rejects.toThrow("killed");
    await expect(engine.startAction().runJob(request())).rejects.toThrow("killed");
  });

  test("is told of in plain events", async () => {
    const { engine, backend } = await startEngine("a");
    const events: any[] = [];
    await setImmediate();
    engine.subscribe(event => events.push(event));
    const job = engine.startAction().runJob(request({ callSite: "job.ts:3" }));
    await backend.succeedNext(encode([1]));
    await job;
    expect(JSON.parse(JSON.stringify(events))).toMatchObject([
      { type: "executor-joined" },
      { type: "job-started", callSite: "job.ts:3", nodes: [{ label: "range" }] },
      { type: "stage-submitted", tasks: 1 },
      { type: "task-started", executor: "a" },
      { type: "task-ended", status: "succeeded" },
      { type: "stage-ended", status: "succeeded" },
      { type: "job-ended", status: "succeeded" },
    ]);
  });
});

describe("a stream", () => {
  async function interrupted(digest: number) {
    const { engine, backend } = await startEngine("a", "b");
    const stream = engine.startAction().streamJob(request(), decode);
    const [{ value: first }, { executor }] = await Promise.all([stream.next(), backend.succeedNext(FRAMES)]);
    expect(first!.length).toBeLessThan(RECORDS.length / 2);
    expect(backend.busy).toBe(false);
    backend.listener.executorLost(executor, "killed");
    // The same records, cut into other frames.
    void backend.succeedNext(Buffer.concat([encode(RECORDS.slice(0, 7)), encode(RECORDS.slice(7))]), { digest });
    const records = [...first!];
    for await (const batch of stream) records.push(...batch);
    return records;
  }

  test("resumes at the next record after a loss", async () => {
    expect(await interrupted(0)).toEqual(RECORDS);
  });

  test("rejects if the rest would come from other records", async () => {
    await expect(interrupted(1)).rejects.toThrow(DataChangedError);
  });

  test("that is left early reads no more, and has its block deleted", async () => {
    const { engine, backend } = await startEngine("a");
    void backend.succeedNext(FRAMES);
    for await (const _ of engine.startAction().streamJob(request(), decode)) break;
    await backend.next("drop-blocks");
    expect(backend.sent("read-result").reduce((sum, { length }) => sum + length, 0)).toBeLessThan(FRAMES.length);
  });
});

describe("a blob", () => {
  const need = { type: "need-blob", blob: "big", fromDriver: false } as const;

  test("that is small goes once, ahead of its stage, and is dropped with its last reference", async () => {
    const { engine, backend } = await startEngine("a");
    engine.blobs.add("small", Uint8Array.of(1));
    engine.blobs.add("small", Uint8Array.of(1));
    for (let jobs = 0; jobs < 2; jobs++) {
      expect(backend.sent("drop-blobs")).toEqual([]);
      const job = engine.startAction().runJob(request({ sinkBlobs: ["small"] }));
      engine.blobs.release("small");
      await Promise.all([job, backend.succeedNext(encode([]))]);
    }
    const types = backend.log.map(({ type }) => type).filter(type => /^(blob|stage|drop-blobs)$/.test(type));
    expect(types).toEqual(["blob", "stage", "stage", "drop-blobs"]);
  });

  test("that is large is made once, leaves the driver once, and is passed between peers", async () => {
    const { engine, backend } = await startEngine("a", "b", "c");
    const make = vi.fn(() => FRAMES);
    engine.blobs.add("big", make);
    for (const executor of "abc") backend.say(executor, need);
    while (!(await backend.next("blob")).last);
    backend.say("a", { type: "has-blob", blob: "big" });
    await backend.next("blob-at");
    expect(Buffer.concat(backend.sent("blob").map(({ bytes }) => bytes)).equals(FRAMES)).toBe(true);
    expect(backend.sent("blob-at")).toMatchObject([..."bc"].map(to => ({ to, executor: "a" })));
    backend.say("b", { ...need, fromDriver: true });
    expect(await backend.next("blob")).toMatchObject({ to: "b" });
    expect(make).toHaveBeenCalledOnce();
  });

  test("goes to the next in line when the executor that was getting it is lost", async () => {
    const { engine, backend } = await startEngine("a", "b");
    engine.blobs.add("big", FRAMES);
    for (const executor of "ab") backend.say(executor, need);
    backend.listener.executorLost("a", "killed");
    expect(await backend.next("blob")).toMatchObject({ to: "b" });
  });

  test("that is released on its way still arrives whole, and is then dropped", async () => {
    const { engine, backend } = await startEngine("a");
    engine.blobs.add("big", FRAMES);
    backend.say("a", need);
    await backend.next("blob");
    engine.blobs.release("big");
    while (!(await backend.next("blob")).last);
    backend.say("a", { type: "has-blob", blob: "big" });
    expect(await backend.next("drop-blobs")).toMatchObject({ blobs: ["big"] });
  });

  test("that is destroyed, or cannot be made, is refused with the reason", async () => {
    const { engine, backend } = await startEngine("a");
    engine.blobs.add("big", () => Promise.reject(new Error("no such file")));
    backend.say("a", need);
    expect(await backend.next("blob-gone")).toMatchObject({ reason: "no such file" });
    engine.blobs.destroy("big", "it was destroyed");
    backend.say("a", need);
    expect(await backend.next("blob-gone")).toMatchObject({ reason: "it was destroyed" });
  });
});

describe("a call", () => {
  test("is answered with its handler's value or error, and its signal ends with its executor", async () => {
    const { engine, backend } = await startEngine("a");
    const signals: AbortSignal[] = [];
    engine.handleCalls("double", (n: number, { signal }) => signals.push(signal) && n * 2);
    backend.say("a", { type: "call", call: 1, task: 0, method: "double", argument: 4 });
    expect(await backend.next("reply")).toMatchObject({ call: 1, value: 8 });
    backend.say("a", { type: "call", call: 2, task: 0, method: "treble", argument: 4 });
    expect((await backend.next("reply")).error?.message).toContain("treble");
    backend.listener.executorLost("a", "killed");
    expect(signals[0].aborted).toBe(true);
  });

  test("for a turn keeps one pace across executors", async () => {
    const { backend } = await startEngine("a", "b");
    const startMs = performance.now();
    const argument = { node: 0, ratePerSecond: 200, count: 2 };
    for (let call = 0; call < 11; call++)
      backend.say("ab"[call % 2], { type: "call", call, task: call, method: "rate", argument });
    for (let call = 0; call < 11; call++) await backend.next("reply");
    expect(performance.now() - startMs).toBeGreaterThanOrEqual(100);
  });
});
