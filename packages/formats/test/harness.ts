// Runs readers and writers in this process, as a task would.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import type { FileSource, OutputFormat } from "#plan";
import { DriverFileService, LOCAL_FILES } from "#storage";
import { type FileTask, openPart, readSplit } from "../src/index.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-formats-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const service = new DriverFileService();
let files = 0;

export const newTask = () =>
  ({
    partition: 0,
    taskId: files++,
    scratchDir: folder,
    signal: new AbortController().signal,
    classes: {},
    callDriver: async (_, call) => service.read(call),
    countBytes() {},
  }) as FileTask;

export function fileOf(contents: string | Uint8Array): string {
  const file = `${folder}/file-${files++}`;
  fs.writeFileSync(file, contents);
  return file;
}

export async function written(format: OutputFormat, records: unknown[]): Promise<string> {
  const writer = await openPart({ ...format, staging: folder }, newTask());
  for (const record of records) await writer.write(record);
  const [{ staged, name }] = (await writer.close()).parts;
  fs.renameSync(`${folder}/${staged}`, `${folder}/${staged}-${name}`);
  return `${folder}/${staged}-${name}`;
}

/** Reads a file in ranges that meet at `cuts`. With `throughDriver`, as an executor on another machine does. */
export async function readCut(source: FileSource, path: string, cuts: number[] = [], throughDriver = false) {
  const file = await LOCAL_FILES.stat(path);
  service.allowReading(file);
  if (throughDriver) file.identity = "another machine's";
  const edges = [...new Set([0, ...cuts.filter(cut => cut < file.size), file.size])].sort((a, b) => a - b);
  const batches: unknown[][] = [];
  for (let i = 1; i < edges.length; i++) {
    const ranges = [{ ...file, start: edges[i - 1], end: edges[i] }];
    for await (const batch of await readSplit(source, { ranges }, newTask())) batches.push(batch);
  }
  return batches.flat();
}

/** The places that cut a file into `count` even ranges. */
export const evenCuts = (path: string, count: number): number[] =>
  Array.from({ length: count }, (_, i) => Math.floor((fs.statSync(path).size * i) / count));
