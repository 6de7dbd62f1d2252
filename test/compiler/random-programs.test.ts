import { expect, test } from "vitest";
import { bundled } from "./random/bundled.mjs";

const SEED = Number(process.env.SEED ?? 0);
const PROGRAMS = Number(process.env.PROGRAMS ?? 500);

test(`${PROGRAMS} random programs give the same results and errors compiled as plain`, { timeout: 0 }, async () => {
  const { run } = await bundled();
  const { differences, programs, compiled, records, misses, errors } = await run(SEED, PROGRAMS, 3);
  expect(differences.join("\n\n")).toBe("");
  // Agreement would show little if most programs were refused, most records failed a guard, or none did.
  expect(compiled / programs).toBeGreaterThan(2 / 3);
  expect(misses / records).toBeLessThan(0.2);
  expect(misses).toBeGreaterThan(programs);
  expect(errors).toBeGreaterThan(programs / 10);
});
