import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import {
  BlockWriter,
  copyRecord,
  DamagedBlockError,
  decodeRecords,
  encodeRecords,
  framesIn,
  openFrame,
  RecordEncoder,
  readBlockPart,
  readFrames,
  ValueMap,
} from "#records";
import { classes, Point, Refusal, record } from "./values.ts";

const roundTrip = (records: unknown[]): any[] => decodeRecords(encodeRecords(records, classes), classes);

/** Tells apart all that equality checks let pass: -0, field order, Buffer and Uint8Array, classes. */
const exactly = (value: unknown) => inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });

test("records of every kind come back as they went in, with shapes that change in mid-frame", () => {
  const runs = fc.array(fc.tuple(record, fc.integer({ min: 1, max: 3 })), { maxLength: 6 });
  fc.assert(
    fc.property(runs, fc.boolean(), (runs, paired) => {
      const records = runs.flatMap(([value, times]) => new Array(times).fill(paired ? [times, value] : value));
      expect(exactly(roundTrip(records))).toBe(exactly(records));
      expect(exactly(copyRecord(records))).toBe(exactly(records));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test("a shape that widens after several frames loses nothing", () => {
  const records = Array.from({ length: 10_000 }, (_, i) => [i < 5000 ? i : i + 0.5, i === 9000 ? null : `火${i}`]);
  expect(roundTrip(records)).toEqual(records);
});

test.each([
  [8, "choice"],
  [9, "any"],
])("objects with %i classes or sets of fields are stored as a %s", (layouts, kind) => {
  const mixed = (i: number) =>
    i % layouts === 0
      ? new Point(i, i < 6000 ? "a" : null)
      : { id: i, [`field${i % layouts}`]: [{ x: i }, { y: `${i}` }, { x: 0.5 }] };
  const records = Array.from({ length: 10_000 }, (_, i) => mixed(i));
  const frames = framesIn(encodeRecords(records, classes));
  expect(openFrame(frames.at(-1)!, classes, false).stored!.shape.kind).toBe(kind);
  expect(exactly(roundTrip(records))).toBe(exactly(records));
});

test("a record is copied when it is added, so one object may be used for all", () => {
  const frames: Buffer[] = [];
  const encoder = new RecordEncoder(classes, frame => frames.push(frame));
  const reused = { n: 0, seen: new Map<number, number>() };
  for (reused.n = 0; reused.n < 3; reused.n++)
    encoder.add(Object.assign(reused, { seen: reused.seen.set(0, reused.n) }));
  encoder.flush();
  expect(decodeRecords(frames[0], classes)).toEqual([0, 1, 2].map(n => ({ n, seen: new Map([[0, n]]) })));
});

test("cycles survive encoding and copying", () => {
  const ring: any = new Point(1, []);
  ring.y.push(ring, { ring });
  for (const back of [roundTrip([ring])[0], roundTrip([["key", ring]])[0][1], copyRecord(ring)]) {
    expect(back).not.toBe(ring);
    expect(back).toBeInstanceOf(Point);
    expect(back.y[0]).toBe(back);
    expect(back.y[1].ring).toBe(back);
  }
});

test("errors keep their class, message, stack, cause and fields", () => {
  const sent = [
    new Refusal("no", { cause: new RangeError("far") }),
    Object.assign(new TypeError("bad"), { code: "E" }),
  ];
  const [refusal, typeError] = roundTrip(sent);
  expect(refusal).toBeInstanceOf(Refusal);
  expect(refusal.cause).toBeInstanceOf(RangeError);
  expect([refusal.message, refusal.code, refusal.stack]).toEqual(["no", 7, sent[0].stack]);
  expect([typeError.name, Object.keys(typeError)]).toEqual(["TypeError", ["code"]]);
});

test("a map that compares by value still does", () => {
  expect(roundTrip([new ValueMap([[[1, "a"], 2]])])[0].get([1, "a"])).toBe(2);
});

test("a small Buffer carries none of its pool", () => {
  Buffer.from("a neighbour's secret");
  const frames = encodeRecords([Buffer.from("ab"), [Buffer.from("cd")]], classes);
  expect(frames.includes("secret")).toBe(false);
  expect(frames.length).toBeLessThan(300);
});

test.each([
  [{ run() {} }, /a function.*run/],
  [[Promise.resolve()], /a promise/],
  [Symbol("s"), /a symbol/],
  [Array.from({ length: 3000 }).reduce(inner => [inner], 0), /nested over 1000 deep/],
])("what is not data is refused by name (%#)", (value, message) => {
  expect(() => roundTrip([value])).toThrow(message);
});

test("a block file gives each part its own frames, and any damage is noticed", () => {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-test-"));
  onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  const file = path.join(dir, "block");
  const parts = [["a", "b"], [], [[1, 2]]];
  const writer = new BlockWriter(file, 3);
  for (const [part, value] of [
    [0, "a"],
    [2, [1, 2]],
    [0, "b"],
  ] as const)
    writer.add(part, encodeRecords([value], classes));
  writer.finish();
  const read = (part: number) => {
    const fd = fs.openSync(file, "r");
    try {
      const records = [];
      for (const frame of readFrames(fd, readBlockPart(fd, part))) records.push(...decodeRecords(frame, classes));
      return records;
    } finally {
      fs.closeSync(fd);
    }
  };
  expect([0, 1, 2].map(read)).toEqual(parts);

  const whole = fs.readFileSync(file);
  for (let at = 0; at < whole.length; at++) {
    for (const damaged of [whole.subarray(0, at), whole.map((byte, i) => (i === at ? byte ^ 1 : byte))]) {
      fs.writeFileSync(file, damaged);
      for (const part of [0, 1, 2]) {
        let records: unknown;
        try {
          records = read(part);
        } catch (error) {
          expect(error).toBeInstanceOf(DamagedBlockError);
          continue;
        }
        expect(records).toEqual(parts[part]);
      }
    }
  }
});
