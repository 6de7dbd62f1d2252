// The random programs are worth running only if they would notice a fault. Each bug is planted in a bundle of the sources.
import { expect, test } from "vitest";
import { bundled } from "../compiler/random/bundled.mjs";

const MAX_PROGRAMS = 6000;

/** With a `source`, only programs with that kind of input are tried, which saves time. */
const BUGS: Record<string, [file: string, from: string, to: string, source?: string]> = {
  "a guard is taken for dead code": [
    "compiler/src/passes/remove-dead-code.ts",
    '["define", "guard", "return"]',
    '["define", "return"]',
  ],
  "repeats share what reads memory": [
    "compiler/src/passes/share-repeats.ts",
    'statement.effect === "none"',
    '(statement.effect === "none" || statement.operation.op === "load")',
  ],
  "a kernel's results are used for one row too many": [
    "compiler/src/passes/vectorise.ts",
    '">=", KERNEL_ROWS',
    '">", KERNEL_ROWS',
    "point",
  ],
  "lanes take at most for less": [
    "compiler/src/backends/simd.ts",
    '"binary <": f64x2.less',
    '"binary <": f64x2.atMost',
    "point",
  ],
  "lanes ignore a mask": ["compiler/src/backends/simd.ts", "mask ? v128.select", "false ? v128.select", "point"],
  "-0 is printed as 0": ["compiler/src/backends/javascript.ts", '"(-0)"', '"(0)"'],
  "null and undefined are swapped when made": [
    "compiler/src/values/making.ts",
    'value.state, "===", NULL',
    'value.state, "!==", NULL',
  ],
  "a change to a copied object is lost": [
    "compiler/src/values/aggregates.ts",
    "value.made || value.isCopied",
    "false",
    "turns",
  ],
  "a postfix increment gives the new value": [
    "compiler/src/language/expressions.ts",
    "node.prefix ? after : scalar(before)",
    "after",
  ],
  "a descending key sorts ascending": ["compiler/src/language/orderings.ts", "sign * direction < 0", "false", "turns"],
  "filter keeps what fails": [
    "compiler/src/builtins/arrays.ts",
    "passes(call, item, index), () => add",
    "fails(call, item, index), () => add",
    "turns",
  ],
  "trim leaves a tab": ["compiler/src/support/text.ts", "code >= 9", "code >= 10", "line"],
  "a parsed -0 loses its sign": [
    "compiler/src/support/numbers.ts",
    "isNegative ? -digits",
    "isNegative ? 0 - digits",
    "line",
  ],
  "JSON may have a leading zero": [
    "compiler/src/support/json.ts",
    "view.getUint8(first) === 0x30 ?",
    "false ?",
    "json",
  ],
  "a Set may change while it is gone through": ["compiler/src/values/lists.ts", "iterating.push(items.itemsOf)", "{}"],
  "frames are cut elsewhere": ["compiler/src/sinks/encoding.ts", '"double" ? 8 : 4', '"double" ? 4 : 4'],
  "a tuple's hash is that of its last item": [
    "compiler/src/sinks/keys.ts",
    "chainHashes, hash, own",
    "chainHashes, FIRST_HASH, own",
  ],
  "a total skips its zero": ["compiler/src/compile-totals.ts", "if (!zero) return", "if (true) return"],
  "a record that is run again gives its results twice": [
    "runtime/src/compiled/segment.ts",
    "this.#replay.skips = given",
    "this.#replay.skips = 0",
  ],
  "a later task keeps the first one's captured number": [
    "compiler/src/values/captured.ts",
    "value => Object.is(value, example)",
    "() => true",
  ],
};

test.each(Object.entries(BUGS))("random programs catch it when %s", async (name, [file, from, to, source]) => {
  const { run } = await bundled({ file, from, to });
  const { differences, programs } = await run(0, MAX_PROGRAMS, 1, undefined, source);
  console.log(`After ${programs} programs: ${name}`);
  expect(differences).toHaveLength(1);
});
