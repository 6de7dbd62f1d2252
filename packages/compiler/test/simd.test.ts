import { expect, test } from "vitest";
import { columnAt, LANE_FUNCTIONS, LANE_OPERATORS, toKernel } from "../src/backends/simd.ts";
import { get, i32, instantiate } from "../src/backends/wasm.ts";
import { Builder } from "../src/ir/builder.ts";
import { BINARY } from "../src/ir/folding.ts";
import type { BinaryOperator, Operand, Statement, Variable } from "../src/ir/nodes.ts";
import { parameter, variable } from "../src/ir/operands.ts";

const NUMBERS = [0, -0, 1, -2.5, 0.1, 1e308, 5e-324, Infinity, -Infinity, Number.NaN, 3];
const PAIRS = NUMBERS.flatMap(a => NUMBERS.map(b => [a, b]));

/** Runs a kernel over every pair of numbers. Whatever is no variable comes from the tape. */
function resultsOf(build: (code: Builder, a: Operand, b: Operand, result: Variable) => void, tape: number[] = []) {
  const [a, b, result] = [variable("number"), variable("number"), variable("number", true)];
  const code = new Builder();
  build(code, a, b, result);
  const body: Statement[] = code.body;
  const { numbers, run } = toKernel({
    body,
    inputs: [a, b],
    outputs: [result],
    isInLanes: ({ kind }) => kind === "variable",
  });
  numbers.set(tape);
  for (const column of [0, 1])
    numbers.set(
      PAIRS.map(pair => pair[column]),
      columnAt(column),
    );
  run(PAIRS.length);
  return [...numbers.subarray(columnAt(2), columnAt(2) + PAIRS.length)];
}

const operators = Object.keys(LANE_OPERATORS).flatMap(
  name => /^binary ([^&|]+)$/.exec(name)?.[1] ?? [],
) as BinaryOperator[];

test.each(operators)("%s gives JavaScript's bits in each lane", operator => {
  const [type, apply] = BINARY[operator];
  const results = resultsOf(
    (code, a, b, result) => {
      const value = code.binary(a, operator, b);
      if (type === "number") code.assign(result, value);
      else
        code.if(
          value,
          () => code.assign(result, 1),
          () => code.assign(result, 0),
        );
    },
    [1, 0],
  );
  expect(results).toEqual(PAIRS.map(([a, b]) => Number(apply(a, b))));
});

test("so do the functions, and negation", () => {
  for (const fn of LANE_FUNCTIONS.keys() as Iterable<(x: number) => number>) {
    const results = resultsOf((code, a, _, result) =>
      code.assign(result, code.unary("-", code.call("number", "none", fn, a))),
    );
    expect(results).toEqual(PAIRS.map(([a]) => -fn(a)));
  }
});

test("masks nest and combine", () => {
  const results = resultsOf(
    (code, a, b, result) => {
      code.assign(result, a);
      const isLess = code.binary(a, "<", b);
      const isOdd = code.any(code.unary("!", code.binary(a, ">=", b)), code.all(isLess, isLess));
      code.if(isOdd, () =>
        code.if(
          isLess,
          () => code.assign(result, b),
          () => code.assign(result, 7),
        ),
      );
    },
    [7],
  );
  expect(results).toEqual(PAIRS.map(([a, b]) => (a >= b ? a : a < b ? b : 7)));
});

test("a loop takes its turns and its shared numbers from the tape", () => {
  const results = resultsOf(
    (code, a, _, result) => {
      code.assign(result, a);
      code.loop(end => {
        code.if(parameter("boolean"), () => code.break(end));
        code.assign(result, code.binary(code.now(result), "*", parameter("number")));
      });
    },
    [0, 0.1, 0, 3, 1],
  );
  expect(results).toEqual(PAIRS.map(([a]) => a * 0.1 * 3));
});

test("integers of every width are encoded", () => {
  for (const value of [0, 63, 64, -64, -65, 8192, 2 ** 31 - 1, -(2 ** 31)]) {
    const { run } = instantiate({ parameters: 1, locals: [], body: i32.add(get(0), i32.of(value)), memoryBytes: 1 });
    expect(run(0)).toBe(value);
  }
});
