// Frames made by hand (RFC 8878), so that a long window needs neither a large file nor the zstd program.
import { expect, test } from "vitest";
import { localContext } from "../api/session.ts";
import { fileOf } from "./folder.ts";

const sc = await localContext();

const [RAW, RUN, COMPRESSED] = [0, 1, 2];
const RUN_BYTES = 2 ** 17;

function block(kind: number, size: number, body: Buffer, isLast = false) {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | (kind << 1) | +isLast, 0, 3);
  return Buffer.concat([header, body]);
}

const frame = (windowLog: number, ...blocks: Buffer[]) =>
  Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]), ...blocks]);
const raw = (text: string, isLast = false) => block(RAW, text.length, Buffer.from(text), isLast);
const lines = (bytes: Buffer) => sc.textFile(fileOf("in.zst", bytes));

test("a match that reaches back 40 MB gives the right bytes", async () => {
  const runs = Array.from({ length: 320 }, () => [block(RUN, RUN_BYTES, Buffer.from("x")), raw("\n")]).flat();
  // No literals, and one sequence with fixed codes: an offset of 25 bits and a length of 6.
  const sequence = Buffer.from([0, 1, 0x54, 0, 25, 3, 0, 0, 0, 0]);
  sequence.writeUInt32LE(6 + 320 * (RUN_BYTES + 1) + 3, 6);
  const bytes = frame(27, raw("first\n"), ...runs, block(COMPRESSED, sequence.length, sequence, true));
  const short = lines(bytes).filter(line => line.length < 10);
  expect(await short.collect()).toEqual(["first", "first"]);
});

test("skippable and empty frames are passed over", async () => {
  const skippable = Buffer.from("502a4d1802000000abcd", "hex");
  const bytes = Buffer.concat([skippable, frame(10, raw("", true)), frame(10, raw("a\n", true)), skippable]);
  expect(await lines(bytes).collect()).toEqual(["a"]);
});

test("a window of 2 GB is read as far as 128 MB, and then refused with its cure", async () => {
  const small = frame(31, raw("a\n", true));
  expect(await lines(Buffer.concat([small, small])).collect()).toEqual(["a", "a"]);
  const runs = Array.from({ length: 1024 }, () => [block(RUN, RUN_BYTES, Buffer.from("x")), raw("\n")]).flat();
  await expect(lines(frame(31, ...runs, raw("", true))).count()).rejects.toThrow(
    /in\.zst has a zstd window.*--long=27/,
  );
});
