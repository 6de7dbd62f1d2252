import { expect, test } from "vitest";
import { shareRepeats } from "../src/passes/share-repeats.ts";
import { outlineOf, procedureOf, runnable } from "./procedures.ts";

const shared = (...args: Parameters<typeof procedureOf>) => shareRepeats(procedureOf(...args));

test("computes a repeat once, and so also what is made from it", () => {
  const procedure = shared((code, { from }) => {
    const [a, b] = [1, 2].map(() => code.binary(code.binary(from, "*", 3), "+", 1));
    code.add({ kind: "return", value: code.binary(a, "/", b) });
  });
  expect(outlineOf(procedure)).toBe("* + / return");
  expect(runnable(procedure)(0, 0, 0, 2)).toBe(1);
});

test("tells apart literals that print alike", () => {
  const procedure = shared((code, { from }) => {
    for (const literal of [0, -0, "0", null, "null", 0]) code.binary(from, "+", literal, "any");
  });
  expect(outlineOf(procedure)).toBe("+ + + + +");
});

test("shares with a branch what came before it, and nothing of a branch with what follows", () => {
  const procedure = shared((code, { from, to }) => {
    const [product, quotient] = [() => code.binary(from, "*", to), () => code.binary(from, "/", to)];
    product();
    code.if(code.binary(from, "<", to), () => [product(), quotient()], quotient);
    quotient();
  });
  expect(outlineOf(procedure)).toBe("* < if / / /");
});

test("reads memory and variables anew each time", () => {
  const procedure = shared((code, { data }) => {
    const changing = code.declare("int", 0);
    for (const _ of [1, 2]) code.load("any", data, code.now(changing));
  });
  expect(outlineOf(procedure)).toBe("declare assign copy load copy load");
});

test("tests a guard once, under its first id", () => {
  const procedure = shared((code, { from }) => {
    for (const id of [7, 8]) code.add({ kind: "guard", test: code.binary(from, ">", 0), id });
  });
  expect(outlineOf(procedure)).toBe("> guard");
  expect(runnable(procedure)(0, 0, 0, -1)).toBe(7);
});
