import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { EventLogReader, EventLogWriter, History } from "../src/index.ts";
import { LIMITS } from "../src/model/retention.ts";
import { jobMaker, stateAfter, times } from "./batches.ts";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-events-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

const MAX_BYTES = 2 ** 20;
const newFile = () => path.join(fs.mkdtempSync(`${root}/`), "app.events.jsonl");
const read = (file: string) => new EventLogReader().read(file);

function writerOf(file: string) {
  const writer = new EventLogWriter(file, { id: "app", name: "App" }, MAX_BYTES, new EventLogReader());
  return Object.assign(writer, { add: (batch: any) => writer.append(batch, JSON.stringify(batch)) });
}

test("a log stays within its limit, with exact totals and a fair sample, and a reader follows it throughout", () => {
  const [file, job, follower] = [newFile(), jobMaker(), new EventLogReader()];
  const writer = writerOf(file);
  for (let pass = 0; pass < 7; pass++) {
    writer.add(job([...times(9999, { runMs: 2, records: 3 }), { runMs: 700, records: 3 }]));
    expect(fs.statSync(file).size).toBeLessThanOrEqual(MAX_BYTES);
    expect(Object.keys(follower.read(file).jobs)).toHaveLength(pass + 1);
  }
  const state = read(file);
  expect(state.incomplete).toBe(false);
  expect(state.stages[0].sampling).toBeGreaterThan(1);
  for (const { tasks, totals, largest, rows, sampling } of Object.values(state.stages)) {
    expect([tasks.succeeded, totals.records, largest.runMs]).toEqual([10_000, 30_000, { value: 700, partition: 9999 }]);
    expect(((rows.length / 15) * sampling) / 10_000).toBeCloseTo(1, 1);
  }
});

test("old jobs are forgotten, and counted", () => {
  const [file, job] = [newFile(), jobMaker()];
  const writer = writerOf(file);
  for (let pass = 0; pass < 2500; pass++) writer.add(job([{ runMs: 1 }]));
  const { jobs, stages, forgottenJobs } = read(file);
  expect(Object.keys(jobs).length).toBeLessThanOrEqual(LIMITS.jobs);
  expect(Object.keys(jobs).length + forgottenJobs).toBe(2500);
  expect(Object.keys(stages)).toEqual(Object.keys(jobs));
  expect(jobs[2499].status).toBe("succeeded");
});

test("a writer that takes over after a crash drops half a line, and passes over what was stored", () => {
  const [file, job] = [newFile(), jobMaker()];
  const batches = [job([{ runMs: 1 }]), job([{ runMs: 2 }])];
  writerOf(file).add(batches[0]);
  fs.appendFileSync(file, JSON.stringify(batches[1]).slice(0, 50));
  expect(read(file).sequence).toBe(1);
  expect(batches.map(writerOf(file).add)).toEqual([false, true]);
  expect(read(file)).toEqual(stateAfter(batches));
});

test("a missing batch is admitted, and a later session replaces an earlier one", () => {
  const [file, job] = [newFile(), jobMaker()];
  const writer = writerOf(file);
  const [first, , third] = [1, 2, 3].map(runMs => job([{ runMs }]));
  for (const batch of [first, third]) writer.add(batch);
  expect(read(file).incomplete).toBe(true);
  writer.add({ ...first, sessionMs: first.sessionMs + 1 });
  expect(writer.add({ ...third, sequence: 4 })).toBe(false);
  expect(read(file)).toMatchObject({ incomplete: false, sequence: 1 });
});

test("the history lists the logs that it can read, and says once why it cannot read the others", () => {
  const file = newFile();
  const writer = writerOf(file);
  writer.add(jobMaker()([{ runMs: 1 }]));
  const folder = path.dirname(file);
  fs.writeFileSync(`${folder}/newer.events.jsonl`, fs.readFileSync(file, "utf8").replace('"version":2', '"version":3'));
  fs.writeFileSync(`${folder}/other.events.jsonl`, "hello\n");
  const warnings: string[] = [];
  const history = new History(folder, message => warnings.push(message));
  expect(history.applications()).toMatchObject([{ id: "app", name: "App", state: "unfinished" }]);
  writer.end({ state: "failed", endedMs: 5 });
  expect(history.applications()).toMatchObject([{ state: "failed", endedMs: 5 }]);
  expect(warnings).toEqual([expect.stringContaining("has format 3"), expect.stringContaining("is not an event log")]);
  expect(() => new History(`${folder}/none`, () => {})).toThrow("There is no folder");
});

test("a log of version 1 opens whole", () => {
  const [file, batch] = [newFile(), jobMaker()([{ runMs: 1 }])];
  const header = { format: "hibana-events", version: 1, id: "app", name: "App", sessionMs: batch.sessionMs };
  fs.writeFileSync(file, `${JSON.stringify(header)}\n${JSON.stringify(batch)}\n`);
  expect(read(file)).toEqual(stateAfter([batch]));
});
