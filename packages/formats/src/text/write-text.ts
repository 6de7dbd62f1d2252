import { checkWellFormed } from "#base";
import type { OutputFile } from "#storage";
import { toJson } from "../json/stringify.ts";
import type { RecordWriter } from "../task.ts";

const FLUSH_CHARACTERS = 2 ** 16;

/** A record as text: a string as it is, an object with a `toString` of its own by that, and other objects as JSON. */
export function toLine(record: unknown): string {
  if (typeof record === "string") return record;
  if (typeof record === "function" || typeof record === "symbol" || Array.isArray(record)) return toJson(record);
  if (typeof record !== "object" || record === null) return String(record);
  if (record instanceof Date) return record.toJSON() ?? String(record);
  if (ArrayBuffer.isView(record)) return record instanceof Uint8Array ? toJson(record).slice(1, -1) : toJson(record);
  const text = typeof record.toString === "function" ? record.toString() : "[object Object]";
  return /^\[object \w+\]$/.test(text) ? toJson(record) : text;
}

export function textWriter(output: OutputFile, lineSep = "\n"): RecordWriter {
  let pending = "";
  const flush = (): void | Promise<void> => {
    const text = pending;
    pending = "";
    checkWellFormed(text);
    return output.write(Buffer.from(text));
  };
  return {
    write(record) {
      pending += toLine(record);
      pending += lineSep;
      if (pending.length >= FLUSH_CHARACTERS) return flush();
    },
    finish: flush,
  };
}
