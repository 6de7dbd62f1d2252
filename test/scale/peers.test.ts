import fc from "fast-check";
import { expect, test } from "vitest";
import type { DriverMessage } from "#plan";
import { Outbox } from "../../packages/driver/src/engine/outbox.ts";

/** A driver's outbox, and what each executor has been told of its peers. */
function cluster() {
  const views = new Map<string, Set<string>>();
  const told = { names: 0 };
  function send(executor: string, messages: DriverMessage[]) {
    const view = views.get(executor)!;
    for (const message of messages) {
      if (message.type !== "peers") continue;
      for (const { id } of message.joined) view.add(id);
      if (message.left) view.delete(message.left);
      told.names += message.joined.length + (message.left ? 1 : 0);
    }
  }
  const outbox = new Outbox({ send } as never, () => {});
  function join() {
    const id = `e${views.size}`;
    views.set(id, new Set());
    outbox.add({ id, address: "", cores: 1, memoryBytes: 1 });
  }
  function use(executor: string) {
    outbox.send(executor, { type: "kill", task: 0 });
    outbox.flush();
  }
  return { outbox, views, told, join, use };
}

test("the loss of one of a thousand executors costs each of the others one name", () => {
  const { outbox, told, join, use } = cluster();
  for (let i = 0; i < 1000; i++) join();
  for (const { id } of outbox.executors) use(id);
  told.names = 0;
  outbox.remove("e0");
  outbox.flush();
  expect(told.names).toBe(999);
});

test("an executor knows all its present peers when it gets a message, and hears of a loss at once", () => {
  const steps = fc.array(fc.tuple(fc.constantFrom("join", "use", "lose"), fc.nat()), { size: "medium" });
  const staysTrue = fc.property(steps, script => {
    const { outbox, views, join, use } = cluster();
    for (const [step, pick] of script) {
      const ids = outbox.executors.map(({ id }) => id);
      const chosen = ids[pick % ids.length];
      if (step === "join" || !chosen) join();
      else if (step === "use") {
        use(chosen);
        expect([...views.get(chosen)!]).toEqual(ids);
      } else {
        outbox.remove(chosen);
        outbox.flush();
        expect(outbox.executors.filter(({ id }) => views.get(id)!.has(chosen))).toEqual([]);
      }
    }
  });
  fc.assert(staysTrue, { seed: 1 });
});
