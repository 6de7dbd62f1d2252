import { HibanaError } from "#plan";
import type { OutputFile } from "#storage";
import { toJson } from "../json/stringify.ts";
import type { RecordWriter } from "../open-part.ts";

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

/** Looked up once, since V8 has too many kinds of string to cache the look-up. */
const { isWellFormed } = String.prototype as unknown as { isWellFormed(this: string): boolean };

/** Refuses what UTF-8 cannot hold, which would otherwise be replaced without a word. */
export function checkWellFormed(text: string): void {
  if (isWellFormed.call(text)) return;
  const index = text.search(/\p{Surrogate}/u);
  throw new HibanaError(
    `The text ${JSON.stringify(text.slice(Math.max(0, index - 20), index + 20))} holds half of a surrogate pair, which ` +
      "UTF-8 cannot store. Cut strings by code point, as [...text] does, or call text.toWellFormed() before saving.",
  );
}

export function textWriter(output: OutputFile): RecordWriter {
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
      pending += "\n";
      if (pending.length >= FLUSH_CHARACTERS) return flush();
    },
    finish: flush,
  };
}
