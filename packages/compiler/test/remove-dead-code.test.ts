import { expect, test } from "vitest";
import { ownConstant } from "../src/ir/operands.ts";
import { removeDeadCode } from "../src/passes/remove-dead-code.ts";
import { outlineOf, procedureOf, runnable } from "./procedures.ts";

const left = (...args: Parameters<typeof procedureOf>) => outlineOf(removeDeadCode(procedureOf(...args)));

test("drops what nothing uses, and then what only that used", () => {
  const outline = left((code, { data, from, to }) => {
    code.binary(code.load("number", data, 0), "*", 2);
    code.add({ kind: "return", value: code.binary(from, "-", to) });
  });
  expect(outline).toBe("- return");
});

test("keeps writes and guards, with what they depend on and the branches that hold them", () => {
  const outline = left((code, { sink, from, to }) => {
    code.add({ kind: "guard", test: code.binary(from, "<", to), id: 0 });
    code.if(code.binary(from, ">", 0), () => code.store(sink, 0, code.binary(to, "*", 2)));
    code.if(code.binary(from, "===", 0), () => code.binary(to, "/", 2));
  });
  expect(outline).toBe("< guard > if * store");
});

test("drops a variable that feeds only itself, and its loop", () => {
  const outline = left((code, { from, to }) => {
    const sum = code.declare("number", 0);
    code.count(from, to, index => code.assign(sum, code.binary(code.now(sum), "+", index)));
  });
  expect(outline).toBe("");
});

test("keeps a store to scratch memory only if something loads from it", () => {
  const outline = left((code, { from }) => {
    const [read, unread] = [1, 2].map(() => ownConstant(() => [], true));
    code.store(unread, 0, code.binary(from, "*", 2));
    code.store(read, 0, from);
    code.add({ kind: "return", value: code.load("int", read, 0) });
  });
  expect(outline).toBe("store load return");
});

test("keeps the break of a loop that stays", () => {
  const procedure = procedureOf((code, { sink, from, to }) =>
    code.count(from, to, (index, end) => {
      code.if(code.binary(index, "===", 2), () => code.break(end));
      code.method("any", "writes", sink, "push", index);
    }),
  );
  const sink: number[] = [];
  runnable(removeDeadCode(procedure))(undefined, undefined, sink, 0, 5);
  expect(sink).toEqual([0, 1]);
});
