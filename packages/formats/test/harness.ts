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

export const newTask = (callDriver?: FileTask["callDriver"]) =>
  ({
    partition: 0,
    taskId: files++,
    scratchDir: folder,
    signal: new AbortController().signal,
    classes: {},
    callDriver,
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

/**
 * Reads a file in ranges that meet at `cuts`. With `onFetch`, it goes through the driver, as an executor on another
 * machine does, and calls that for each request.
 */
export async function readCut(source: FileSource, path: string, cuts: number[] = [], onFetch?: (call) => void) {
  const file = await LOCAL_FILES.stat(path);
  service.allowReading(file);
  const version = onFetch ? "another machine's" : file.version;
  const callDriver = async (_, call) => {
    onFetch(call);
    return service.read({ ...call, file });
  };
  const edges = [...new Set([0, ...cuts.filter(cut => cut < file.size), file.size])].sort((a, b) => a - b);
  const batches: unknown[][] = [];
  for (let i = 1; i < edges.length; i++) {
    const ranges = [{ ...file, version, start: edges[i - 1], end: edges[i] }];
    for await (const batch of await readSplit(source, { ranges }, newTask(callDriver))) batches.push(batch);
  }
  return batches.flat();
}

/** The places that cut a file into `count` even ranges. */
export const evenCuts = (path: string, count: number): number[] =>
  Array.from({ length: count }, (_, i) => Math.floor((fs.statSync(path).size * i) / count));
