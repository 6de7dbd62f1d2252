import { expect, test } from "vitest";
import type { Builder } from "../src/ir/builder.ts";
import type { Count, Label, Operand } from "../src/ir/nodes.ts";
import { partOf } from "../src/ir/operands.ts";
import { LANES, OTHER, UNIFORM, Variation } from "../src/passes/variation.ts";
import { vectorise } from "../src/passes/vectorise.ts";
import { procedureOf, runnable } from "./procedures.ts";

/** For each row of a column, pushes the index of the nearest of the bound numbers. `more` adds to the inner loop. */
const nearest = (more?: (code: Builder, distance: Operand, end: Label) => void) =>
  procedureOf((code, { data, bound, sink, from, to }) =>
    code.count(from, to, row => {
      const x = code.load("number", partOf(data, 0), row, "none");
      const [next, best, least] = [code.declare("int", 0), code.declare("int", -1), code.declare("number", Infinity)];
      code.loop(end => {
        const index = code.now(next);
        code.if(code.binary(index, ">=", code.load("int", bound, "length")), () => code.break(end));
        const centre = code.load("any", bound, index);
        code.add({ kind: "guard", test: code.isTypeOf(centre, "number"), id: 3 });
        const difference = code.binary(x, "-", code.narrow(centre, "number"));
        const distance = code.binary(difference, "*", difference);
        more?.(code, distance, end);
        code.if(code.binary(distance, "<", code.now(least)), () => {
          code.assign(least, distance);
          code.assign(best, index);
        });
        code.assign(next, code.plus(index, 1));
      });
      code.method("any", "writes", sink, "push", code.now(best));
    }),
  );

const column = Float64Array.from({ length: 700 }, (_, row) => (row % 97 === 0 ? Number.NaN : (row * 37) % 101));

function outcomeOf(procedure: ReturnType<typeof nearest>, centres: unknown[], from: number, to: number) {
  const sink: number[] = [];
  return { sink, guard: runnable(procedure)([column], centres, sink, from, to) };
}

test.each([
  ["several batches of rows", [10, 50, 50, 90], 0, 700],
  ["an odd number of rows, from the middle", [10, Number.NaN, 90], 3, 262],
  ["no turns", [], 0, 5],
  ["a shared value that fails its guard", [10, "50"], 0, 5],
  ["more turns than the tape holds", Array.from({ length: 30_000 }, (_, i) => i / 300), 0, 3],
])("a kernel gives what the loop gave: %s", (_, centres, from, to) => {
  const [before, after] = [nearest(), vectorise(nearest())];
  expect(after.body.length).toBeGreaterThan(before.body.length);
  expect(outcomeOf(after, centres, from, to)).toEqual(outcomeOf(before, centres, from, to));
});

test.each<[string, Parameters<typeof nearest>[0]]>([
  ["breaks for some rows", (code, distance, end) => code.if(code.binary(distance, "<", 1), () => code.break(end))],
  ["has a guard on a row", (code, distance) => code.add({ kind: "guard", test: code.binary(distance, ">", 0), id: 0 })],
  ["does what lanes cannot", (code, distance) => code.binary(distance, "%", 2)],
])("leaves a loop that %s", (_, more) => {
  const procedure = nearest(more);
  expect(vectorise(procedure)).toEqual(procedure);
});

test("variation follows values and the tests that govern them", () => {
  const expected = new Map<Operand, number>();
  const procedure = procedureOf((code, { data, bound, sink, from, to }) =>
    code.count(from, to, row => {
      const [x, shared] = [code.load("number", partOf(data, 0), row, "none"), code.load("number", bound, 0)];
      const [masked, unmasked] = [code.declare("int", 0), code.declare("int", 0)];
      code.if(code.binary(x, "<", shared), () => code.assign(masked, 1));
      code.if(code.binary(shared, "<", 0), () => code.assign(unmasked, 1));
      for (const each of [shared, unmasked]) expected.set(each, UNIFORM);
      for (const each of [x, masked, code.call("number", "none", Math.sqrt, x)]) expected.set(each, LANES);
      for (const each of [row, code.load("any", sink, 0), code.call("number", "none", Math.sin, x)])
        expected.set(each, OTHER);
    }),
  );
  const { body, index } = procedure.body[0] as Count;
  const variation = new Variation(body, index, procedure.parameters[2]);
  expect([...expected.keys()].map(operand => variation.of(operand))).toEqual([...expected.values()]);
});
