import { expect, test } from "vitest";
import { localContext } from "./session.ts";

const sc = await localContext();

test.each(["map", "filter", "keyBy", "flatMapValues", "item", "mapValues"])(
  "a first promise in mid-batch, from %s, repeats and skips no call",
  async late => {
    const calls = sc.collectionAccumulator();
    const give = (step, argument, result) => {
      calls.add(`${step} ${argument}`);
      return step === late && Math.floor(argument) === 4 && argument !== 4.25 ? Promise.resolve(result) : result;
    };
    function* quarters(n) {
      for (const part of [0.25, 0.5, 0.75]) yield give("item", n + part, n + part);
    }
    const records = await sc
      .range(0, 8, 1, 1)
      .map(n => give("map", n, [n]))
      .filter(box => give("filter", box[0], box.push("seen") && box[0] % 2 === 0))
      .keyBy(box => give("keyBy", box[0], box.length))
      .flatMapValues(([n]) => give("flatMapValues", n, quarters(n)))
      .mapValues(x => give("mapValues", x, 4 * x))
      .collect();
    expect(records).toEqual([0, 2, 4, 6].flatMap(n => [1, 2, 3].map(part => [2, 4 * n + part])));
    expect(new Set(calls.value).size).toBe(8 + 8 + 4 + 4 + 12 + 12);
    expect(calls.value.length).toBe(new Set(calls.value).size);
  },
);
