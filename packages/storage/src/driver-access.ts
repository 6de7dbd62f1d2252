// The driver's files as a task sees them when it does not share the driver's disk.
import type { ListedFile } from "#plan";
import type { CallDriver, FileAccess } from "./file-system.ts";
import { remoteInput, streamedOutput } from "./streams.ts";

export interface ReadCall {
  file: ListedFile;
  start: number;
  end: number;
}

export interface WriteCall {
  path: string;
  position: number;
  bytes: Uint8Array;
}

/** The most that one call carries. */
export const PIECE_BYTES: number = 2 ** 20;

/** Calls overlap, so that a round trip is not paid for each piece. */
const PIECES_IN_FLIGHT = 4;

/** Keeps a call that is awaited later, or never, from counting as an unhandled rejection. */
function started<T>(call: Promise<T>): Promise<T> {
  call.catch(() => {});
  return call;
}

export function driverAccess(callDriver: CallDriver): FileAccess {
  return {
    open: file =>
      remoteInput(async function* (start, end) {
        const pieces: Promise<unknown>[] = [];
        for (let position = start; position < end; position += PIECE_BYTES) {
          const call: ReadCall = { file, start: position, end: Math.min(end, position + PIECE_BYTES) };
          pieces.push(started(callDriver("read-file", call)));
          if (pieces.length === PIECES_IN_FLIGHT) yield (await pieces.shift()) as Uint8Array;
        }
        for (const piece of pieces) yield (await piece) as Uint8Array;
      }),

    create: path =>
      streamedOutput(async body => {
        const pieces: Promise<unknown>[] = [];
        let position = 0;
        const send = (bytes: Uint8Array): void => {
          pieces.push(started(callDriver("write-file", { path, position, bytes } satisfies WriteCall)));
          position += bytes.length;
        };
        for await (const chunk of body as AsyncIterable<Buffer>) {
          for (let offset = 0; offset < chunk.length; offset += PIECE_BYTES) {
            send(chunk.subarray(offset, offset + PIECE_BYTES));
            if (pieces.length === PIECES_IN_FLIGHT) await pieces.shift();
          }
        }
        if (position === 0) send(new Uint8Array(0));
        await Promise.all(pieces);
      }),
  };
}
