// An event log is lines of JSON: a header, then batches, and an ending if the writer saw one. When it outgrows its
// limit it is written again, with a thinned copy of the state in place of the batches so far.
import fs from "node:fs";
import { HibanaError } from "#base";
import type { ApplicationSummary, EventBatch } from "#plan";
import { applyBatch } from "./model/apply.ts";
import { retain } from "./model/retention.ts";
import { type ApplicationState, emptyState } from "./model/state.ts";

/** Version 2 only adds events and parts of the state, so a log of version 1 is read as it is. */
const EVENT_LOG_VERSION = 2;
const READABLE_VERSIONS = [1, EVENT_LOG_VERSION];

export const EVENT_LOG_SUFFIX = ".events.jsonl";

const FORMAT = "hibana-events";
/** A header or an ending is shorter than this. */
const EDGE_BYTES = 8192;
const MAX_NAME_LENGTH = 1000;
const CACHED_STATES = 4;
/** Keeping within the limits takes a look at every stage, so it is not done for each small batch. */
const RETAIN_EVERY_BYTES = 2 ** 20;
const SMALLEST_SHARE = 2 ** -12;

interface Header {
  format: typeof FORMAT;
  version: number;
  id: string;
  name: string;
  sessionMs: number;
}

export interface LogEnding
  extends Partial<Pick<ApplicationSummary, "deployMode" | "submittedMs" | "exitCode" | "reason">> {
  state: ApplicationSummary["state"];
  endedMs: number;
}

type Entry = Header | EventBatch | { state: ApplicationState } | { ending: LogEnding };

function readBytes(file: string, start: number, length: number): Buffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

function parseLine(file: string, line: string): Entry {
  try {
    return JSON.parse(line);
  } catch {
    throw new HibanaError(`${file} is damaged: one of its lines is not JSON.`);
  }
}

function readHeader(file: string): Header {
  const [line] = readBytes(file, 0, EDGE_BYTES).toString().split("\n");
  if (!line.startsWith(`{"format":"${FORMAT}"`)) throw new HibanaError(`${file} is not an event log of hibana's.`);
  const header = parseLine(file, line) as Header;
  if (READABLE_VERSIONS.includes(header.version)) return header;
  throw new HibanaError(
    `${file} has format ${header.version}, and this hibana reads formats ${READABLE_VERSIONS.join(" and ")}. ` +
      "Open it with the version that wrote it.",
  );
}

/** Whose log it is and how it ended, without reading the middle. */
export function describeEventLog(file: string): Header & { ending?: LogEnding } {
  const tail = readBytes(file, Math.max(0, fs.statSync(file).size - EDGE_BYTES), EDGE_BYTES).toString();
  const last = /\n(\{"ending":.*)\n$/.exec(tail)?.[1];
  return { ...readHeader(file), ...(last && parseLine(file, last)) };
}

interface Reading {
  /** Changes when the file is replaced. */
  identity: string;
  /** The end of the last whole line that has been applied. */
  offset: number;
  state: ApplicationState;
}

/** Reads logs, and remembers the last few so that following a live one costs only its new lines. */
export class EventLogReader {
  readonly #readings = new Map<string, Reading>();

  read(file: string): ApplicationState {
    return this.catchUp(file).state;
  }

  forget(file: string): void {
    this.#readings.delete(file);
  }

  catchUp(file: string): Reading {
    const { ino, birthtimeMs, size } = fs.statSync(file);
    const identity = `${ino} ${birthtimeMs}`;
    let reading = this.#readings.get(file);
    // It is put back only once it is whole, and then counts as the newest.
    this.forget(file);
    if (reading?.identity !== identity || size < reading.offset) {
      reading = { identity, offset: 0, state: emptyState(readHeader(file).sessionMs) };
    }
    const bytes = readBytes(file, reading.offset, size - reading.offset);
    let start = 0;
    let retainedAt = 0;
    for (let end: number; (end = bytes.indexOf("\n", start)) >= 0; start = end + 1) {
      const entry = parseLine(file, bytes.toString("utf8", start, end));
      if ("events" in entry) applyBatch(reading.state, entry);
      else if ("state" in entry) reading.state = { ...emptyState(entry.state.sessionMs), ...entry.state };
      if (end - retainedAt < RETAIN_EVERY_BYTES) continue;
      retain(reading.state);
      retainedAt = end;
    }
    if (start > 0) retain(reading.state);
    reading.offset += start;
    this.#readings.set(file, reading);
    if (this.#readings.size > CACHED_STATES) this.forget(this.#readings.keys().next().value!);
    return reading;
  }
}

interface LogPosition {
  sessionMs: number;
  sequence: number;
  bytes: number;
}

/** Appends to one application's log, and keeps it within `maxBytes`. It holds no events in memory. */
export class EventLogWriter {
  readonly #file: string;
  readonly #application: { id: string; name: string };
  readonly #maxBytes: number;
  readonly #reader: EventLogReader;
  /** Unknown at first and after a failed write, when it is found from the file. */
  #position?: LogPosition;

  constructor(file: string, application: { id: string; name: string }, maxBytes: number, reader: EventLogReader) {
    this.#file = file;
    this.#application = application;
    this.#maxBytes = maxBytes;
    this.#reader = reader;
  }

  /** False if the log has the batch already. A later session of the application replaces an earlier one. */
  append({ sessionMs, sequence }: Pick<EventBatch, "sessionMs" | "sequence">, json: string): boolean {
    const last = (this.#position ??= this.#recover());
    if (sessionMs < last.sessionMs || (sessionMs === last.sessionMs && sequence <= last.sequence)) return false;
    this.#position = undefined;
    let bytes = sessionMs === last.sessionMs ? last.bytes : this.#rewrite(sessionMs, "");
    fs.appendFileSync(this.#file, `${json}\n`);
    bytes += Buffer.byteLength(json) + 1;
    if (bytes > this.#maxBytes - EDGE_BYTES) bytes = this.#compact();
    this.#position = { sessionMs, sequence, bytes };
    return true;
  }

  end(ending: LogEnding): void {
    if ((this.#position ?? this.#recover()).bytes > 0) fs.appendFileSync(this.#file, `${JSON.stringify({ ending })}\n`);
    this.#position = undefined;
  }

  #recover(): LogPosition {
    if (!fs.existsSync(this.#file)) return { sessionMs: 0, sequence: 0, bytes: 0 };
    const { state, offset } = this.#reader.catchUp(this.#file);
    // A crash may have left half a line.
    fs.truncateSync(this.#file, offset);
    return { sessionMs: state.sessionMs, sequence: state.sequence, bytes: offset };
  }

  /** Leaves half of the room free, so that this is rare. */
  #compact(): number {
    const state = this.#reader.read(this.#file);
    let json = JSON.stringify({ state });
    for (let share = 1 / 2; Buffer.byteLength(json) > this.#maxBytes / 2 && share >= SMALLEST_SHARE; share /= 2) {
      retain(state, share);
      json = JSON.stringify({ state });
    }
    return this.#rewrite(state.sessionMs, `${json}\n`);
  }

  #rewrite(sessionMs: number, lines: string): number {
    const { id, name } = this.#application;
    const header: Header = {
      format: FORMAT,
      version: EVENT_LOG_VERSION,
      id,
      name: name.slice(0, MAX_NAME_LENGTH),
      sessionMs,
    };
    const text = `${JSON.stringify(header)}\n${lines}`;
    this.#reader.forget(this.#file);
    fs.writeFileSync(`${this.#file}.new`, text, { mode: 0o600 });
    fs.renameSync(`${this.#file}.new`, this.#file);
    return Buffer.byteLength(text);
  }
}
