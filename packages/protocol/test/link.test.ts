import fc from "fast-check";
import { expect, test } from "vitest";
import { CHUNK_BYTES, Link } from "../src/index.ts";

/** Two ends of a link, and the frames in flight each way on their present call. */
function pair() {
  const got: Buffer[][] = [[], []];
  const ends = got.map(batches => new Link(batch => batches.push(batch)));
  let wires: { frame: any; written(): void }[][] = [[], []];
  const reconnect = () => {
    wires = [[], []];
    const received = ends.map(end => end.received);
    ends.forEach((end, side) => {
      const wire = wires[side];
      end.attach({ write: (frame, written) => wire.push({ frame, written }) }, received[1 - side]);
    });
  };
  const deliver = (side: number) => {
    const next = wires[side].shift();
    if (next) ends[1 - side].accept(next.frame);
    next?.written();
    return next?.frame;
  };
  const settle = () => {
    while (deliver(0) || deliver(1));
  };
  reconnect();
  return { ends, got, reconnect, deliver, settle };
}

const side = fc.constantFrom(0, 1);
const size = fc.oneof(fc.integer({ min: 1, max: 50 }), fc.constantFrom(CHUNK_BYTES, CHUNK_BYTES + 1, 3 * CHUNK_BYTES));
const step = fc.oneof(
  fc.record({ act: fc.constant("send"), side, size }),
  fc.record({ act: fc.constantFrom("deliver", "deliver", "deliver", "break", "hold", "unhold"), side }),
);

test("batches arrive once and in order, wherever the calls under a link break", () => {
  const property = fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps: any[]) => {
    const { ends, got, reconnect, deliver, settle } = pair();
    const sent: Buffer[][] = [[], []];
    for (const [index, { act, side, size }] of steps.entries()) {
      if (act === "send") {
        const batch = Buffer.alloc(size, `${index};`);
        sent[side].push(batch);
        ends[side].send(batch);
      } else if (act === "deliver") deliver(side);
      else if (act === "break") reconnect();
      else ends[side].hold(act === "hold");
    }
    settle();
    for (const side of [0, 1]) {
      expect(got[1 - side].length).toBe(sent[side].length);
      expect(got[1 - side].every((batch, i) => Buffer.compare(batch, sent[side][i]) === 0)).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("batches sent while a frame is being written share the next frame", () => {
  const { ends, deliver } = pair();
  for (let i = 0; i < 100; i++) ends[0].send(Buffer.of(i));
  expect([deliver(0).pieces.length, deliver(0).pieces.length]).toEqual([1, 99]);
});

test("a sender waits while the receiver holds, and goes on when it lets go", async () => {
  const { ends, settle } = pair();
  ends[1].hold(true);
  let room: Promise<void> | undefined;
  let count = 0;
  for (; !room && count < 100; count++) {
    room = ends[0].send(Buffer.alloc(CHUNK_BYTES));
    settle();
  }
  expect(count).toBeLessThan(20);
  ends[1].hold(false);
  settle();
  await room;
  expect(ends[0].send(Buffer.of(1))).toBeUndefined();
});

test("closing a link wakes a sender that waits", async () => {
  const link = new Link(() => {});
  const room = link.send(Buffer.alloc(20 * CHUNK_BYTES));
  link.close();
  await expect(room).resolves.toBeUndefined();
});

test("a gap in the sequence is an error, never a silent loss", () => {
  const frame: any = { sequence: 1, pieces: [Buffer.of(1)], acknowledged: 0 };
  expect(() => new Link(() => {}).accept(frame)).toThrow("Piece 1 of the link came in place of 0");
});
