import { checkWellFormed } from "#base";
import { DECLINED, type FlatColumn } from "#records";
import type { OutputFile } from "#storage";
import { numberText, toJson } from "../json/stringify.ts";
import type { RecordWriter } from "../task.ts";
import { LF } from "./line-chunks.ts";

const FLUSH_CHARACTERS = 2 ** 16;

/** A record as text: a string as it is, an object with a `toString` of its own by that, and other objects as JSON. */
export function toLine(record: unknown): string {
  if (typeof record === "string") return record;
  if (typeof record === "number") return numberText(record);
  if (typeof record === "function" || typeof record === "symbol" || Array.isArray(record)) return toJson(record);
  if (typeof record !== "object" || record === null) return String(record);
  if (record instanceof Date) return record.toJSON() ?? String(record);
  if (ArrayBuffer.isView(record)) return record instanceof Uint8Array ? toJson(record).slice(1, -1) : toJson(record);
  const text = typeof record.toString === "function" ? record.toString() : "[object Object]";
  return /^\[object \w+\]$/.test(text) ? toJson(record) : text;
}

/** It copies whole words, and so a little too much. */
function withLineFeeds({ view: from, ints: ends }: FlatColumn, count: number): Buffer {
  const lines = Buffer.allocUnsafe(ends[count] + count + 4);
  const to = new DataView(lines.buffer, lines.byteOffset, lines.length);
  for (let row = 0; row < count; row++) {
    const end = ends[row + 1];
    for (let at = ends[row]; at < end; at += 4) to.setInt32(at + row, from.getInt32(at, true), true);
    lines[end + row] = LF;
  }
  return lines.subarray(0, -4);
}

export function textWriter(output: OutputFile, lineSep = "\n"): RecordWriter {
  let pending = "";
  const take = (): Buffer => {
    const text = pending;
    pending = "";
    checkWellFormed(text);
    return Buffer.from(text);
  };
  const flush = (): void | Promise<void> => output.write(take());
  return {
    write(record) {
      pending += toLine(record);
      pending += lineSep;
      if (pending.length >= FLUSH_CHARACTERS) return flush();
    },
    writeFlat({ form, length, columns: [lines] }) {
      if (form !== "value" || lines.kind !== "string" || lines.indexes || lineSep !== "\n") return DECLINED;
      const bytes = withLineFeeds(lines, length);
      return output.write(pending === "" ? bytes : Buffer.concat([take(), bytes]));
    },
    finish: flush,
  };
}
