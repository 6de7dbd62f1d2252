import { expect, test } from "vitest";
import { BINARY } from "../src/ir/folding.ts";
import type { BinaryOperator } from "../src/ir/nodes.ts";
import { constant, literal, ownConstant } from "../src/ir/operands.ts";
import { procedureOf, runnable } from "./procedures.ts";

const LITERALS = [
  0,
  -0,
  -1.5,
  1e21,
  Number.NaN,
  -Infinity,
  null,
  undefined,
  true,
  "",
  '"; throw 1; "',
  "\\\n\u2028\ud800",
];

test("prints every literal as itself", () => {
  const procedure = procedureOf(code =>
    code.add({ kind: "return", value: code.define("array", "reads", { op: "array" }, ...LITERALS) }),
  );
  expect(runnable(procedure)()).toStrictEqual(LITERALS);
});

test("prints every operator as folding computes it, beside a negative literal too", () => {
  for (const operator of Object.keys(BINARY).filter(each => each !== "in") as BinaryOperator[]) {
    const run = runnable(
      procedureOf((code, { data }) => code.add({ kind: "return", value: code.binary(-2, operator, data) })),
    );
    for (const right of LITERALS)
      expect(run(right), `${operator} ${right}`).toBe(BINARY[operator][1](-2, right as number));
  }
});

test("keeps any name a field's name", () => {
  const names = ["a b", "__proto__", '": 1, "x'];
  const procedure = procedureOf(code =>
    code.add({ kind: "return", value: code.define("object", "reads", { op: "object", names }, 1, null, 3) }),
  );
  expect(Object.keys(runnable(procedure)())).toEqual(names);
});

test("a break leaves the block that it names, and a failed guard the whole body", () => {
  const run = runnable(
    procedureOf((code, { sink, from, to }) => {
      code.count(from, to, row =>
        code.block(next => {
          code.add({ kind: "guard", test: code.binary(row, "<", 4), id: 9 });
          code.count(0, 3, inner => {
            code.if(code.binary(inner, "===", row), () => code.break(next));
            code.method("any", "writes", sink, "push", inner);
          });
        }),
      );
      code.add({ kind: "return", value: literal("ended") });
    }),
  );
  const sink: number[] = [];
  expect([run(0, 0, sink, 0, 3), run(0, 0, sink, 3, 6)]).toEqual(["ended", 9]);
  expect(sink).toEqual([0, 0, 1, 0, 1, 2]);
});

test("makes a constant once, and reads a parameter's parts in each call", () => {
  let made = 0;
  const run = runnable(
    procedureOf((code, { data }) => {
      const own = ownConstant(() => [++made]);
      const parts = [
        code.load("int", own, 0),
        code.load("int", own, 0),
        code.part("any", code.part("any", data, "a"), 1),
      ];
      code.add({ kind: "return", value: code.define("array", "reads", { op: "new" }, constant(Array), ...parts) });
    }),
  );
  expect([run({ a: "xy" }), run({ a: "yz" })]).toEqual([
    [1, 1, "y"],
    [1, 1, "z"],
  ]);
});
