import { expect, test } from "vitest";
import { EventQueue } from "../src/cluster/event-queue.ts";

function connect(queue: EventQueue) {
  const sent: number[] = [];
  queue.connect(({ sequence }) => sent.push(sequence));
  return sent;
}

test("a new call is sent what the last did not confirm", () => {
  const queue = new EventQueue();
  const first = connect(queue);
  for (const sequence of [1, 2, 3]) queue.add({ sequence, json: "{}" });
  queue.confirm(1);
  expect([first, connect(queue)]).toEqual([
    [1, 2, 3],
    [2, 3],
  ]);
});

test("a master that confirms nothing costs bounded memory, and gets the newest batches in the end", () => {
  const queue = new EventQueue();
  const sent = connect(queue);
  const json = "x".repeat(2 ** 20);
  for (let sequence = 1; sequence <= 100; sequence++) queue.add({ sequence, json });
  expect(sent).toHaveLength(16);
  queue.confirm(16);
  expect(sent.slice(16)).toEqual(Array.from({ length: 16 }, (_, index) => 85 + index));
});
