// Compares compiled and plain runs of random programs: node test/compiler/random/check.mjs [first seed] [count]
import { bundled } from "./bundled.mjs";

const MAX_DIFFERENCES = 20;

const [first = 0, count = 10_000] = process.argv.slice(2).map(Number);
const { run } = await bundled();
const { differences, refusals, ...totals } = await run(first, count, MAX_DIFFERENCES, console.log);
const commonest = Object.entries(refusals).sort(([, a], [, b]) => b - a);
for (const [reason, times] of commonest.slice(0, 12)) console.log(`${times} refused: ${reason}`);
console.log(JSON.stringify({ node: process.version, first, ...totals, differences: differences.length }));
process.exitCode = differences.length > 0 ? 1 : 0;
