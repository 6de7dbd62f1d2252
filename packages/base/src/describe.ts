import { inspect } from "node:util";

const MAX_LENGTH = 300;

/** A record as a short line for an error message. */
export function describeRecord(record: unknown): string {
  const text = inspect(record, {
    depth: 3,
    maxArrayLength: 8,
    maxStringLength: 80,
    breakLength: Infinity,
    compact: true,
  });
  const line = text.replaceAll(/\s*\n\s*/g, " ");
  return line.length > MAX_LENGTH ? `${line.slice(0, MAX_LENGTH)}…` : line;
}
