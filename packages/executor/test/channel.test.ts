import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeMessage, encodeOutcome, messageDecoder } from "../src/slot/channel.ts";
import { ConsoleLines } from "../src/slot/console-lines.ts";

function cut(bytes: Buffer, sizes: number[]): Buffer[] {
  const chunks = [];
  for (let at = 0, i = 0; at < bytes.length; at += sizes[i++ % sizes.length])
    chunks.push(bytes.subarray(at, at + sizes[i % sizes.length]));
  return chunks;
}

const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });

test("messages arrive whole and in order, however the stream is cut", () => {
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.string(), fc.uint8Array(), fc.array(fc.double()))),
      sizes,
      (messages, chunkSizes) => {
        const received: unknown[] = [];
        const decode = messageDecoder(message => received.push(message));
        for (const chunk of cut(Buffer.concat(messages.map(encodeMessage)), chunkSizes)) decode(chunk);
        expect(received).toEqual(messages);
      },
    ),
    { seed: 1 },
  );
});

test("an outcome arrives as it was sent, whichever way it is encoded", () => {
  const metrics = { runMs: 0.1, inputBytes: 2 ** 40, shuffleReadBytes: 0, spilledBytes: 0, records: 3 };
  const success = { status: "succeeded" as const, cached: [], accumulators: [], metrics };
  const outcomes = [
    { ...success, result: Buffer.from("frames") },
    { ...success, result: Buffer.alloc(0) },
    { ...success, output: { block: "map-1", bytes: 5, records: 3, digest: 2 ** 53 - 1 } },
    { ...success, accumulators: [{ accumulator: 1, node: -1, partition: 0, value: Buffer.from("one") }] },
    { status: "withdrawn" as const },
  ];
  const received: unknown[] = [];
  messageDecoder(message => received.push(message))(Buffer.concat(outcomes.map(encodeOutcome)));
  expect(received).toEqual(outcomes.map(outcome => ({ type: "outcome", outcome })));
});

test("console output is passed on in whole lines, with no character split", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "grapheme" })), sizes, (lines, chunkSizes) => {
      const text = lines.map(line => `${line}\n`).join("");
      const emitted: string[] = [];
      const output = new ConsoleLines(piece => emitted.push(piece));
      for (const chunk of cut(Buffer.from(text), chunkSizes)) output.add(chunk);
      expect(emitted.join("")).toBe(text);
      expect(emitted.filter(piece => !piece.endsWith("\n"))).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("a line with no end is not held without limit", () => {
  let emittedChars = 0;
  const output = new ConsoleLines(piece => (emittedChars += piece.length));
  for (let i = 0; i < 160; i++) output.add(Buffer.alloc(2 ** 16, "x"));
  expect(emittedChars).toBeGreaterThan(8 * 2 ** 20);
});
