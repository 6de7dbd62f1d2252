// What the suites' generate.mjs scripts share: their arguments, seeded random values and the writing of files.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

const {
  values,
  positionals: [dir],
} = parseArgs({
  allowPositionals: true,
  options: { scale: { type: "string", default: "1" } },
});
const scale = Number(values.scale);
if (!dir || !(scale > 0)) throw new Error("usage: node generate.mjs DIR [--scale 1]");

let state; // of a 32-bit xorshift generator, reseeded for each file
export function random() {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) / 2 ** 32;
}
export const below = n => Math.floor(random() * n);
export const pick = items => items[below(items.length)];
export const times = (n, f) => Array.from({ length: n }, (_, i) => f(i));
export const scaled = n => Math.max(100, Math.round(n * scale));
export const LETTERS = "abcdefghijklmnopqrstuvwxyz";

export function text(length, alphabet = LETTERS) {
  let result = "";
  while (length--) result += pick(alphabet);
  return result;
}

/** A sampler of ranks 0..n-1, with probability proportional to 1 / (rank + 1). */
export function zipf(n) {
  const table = [];
  let mass = 0;
  for (let rank = 0; rank < n; rank++) {
    mass += (2 * n) / (rank + 1);
    while (table.length < mass) table.push(rank);
  }
  const ranks = Int32Array.from(table);
  return () => pick(ranks);
}

/** Writes `count` lines; `setup` returns the function that makes line i. */
export function write(name, seed, count, setup) {
  state = Math.imul(seed, 0x9e3779b1);
  const line = setup(count);
  const file = fs.openSync(path.join(dir, name), "w");
  for (let start = 0; start < count; start += 1000) {
    fs.writeFileSync(file, `${times(Math.min(1000, count - start), i => line(start + i)).join("\n")}\n`);
  }
  fs.closeSync(file);
}

/** Marks the folder as complete, so it is called last. */
export const finish = () => fs.writeFileSync(path.join(dir, "scale"), String(scale));

fs.mkdirSync(dir, { recursive: true });
fs.rmSync(path.join(dir, "scale"), { force: true });
