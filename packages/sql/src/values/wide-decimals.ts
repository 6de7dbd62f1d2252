// Exact arithmetic where a step on the way needs more than 38 digits, though the rounded result does not.
// These work on the digits of decimals as unsigned 128-bit numbers, which hold anything below 3 × 10³⁸.
import { type Sql, sql } from "./sql.ts";
import { bound } from "./value.ts";

const tenTo = (power: number): string => `CAST('1${"0".repeat(power)}' AS UHUGEINT)`;

/** Gives `size` the numbers without their signs, and its result the sign of their product. */
function bySizes(a: Sql, b: Sql, size: (a: Sql, b: Sql) => Sql): Sql {
  const unsigned = (x: Sql): Sql => sql`CAST(abs(${x}) AS UHUGEINT)`;
  return bound([a, b], (x, y) => sql`sign(${x}) * sign(${y}) * CAST(${bound([x, y].map(unsigned), size)} AS HUGEINT)`);
}

const roundedOff = (digits: Sql, count: number): Sql => sql`(${digits} + ${tenTo(count)} // 2) // ${tenTo(count)}`;

/** `a × b` without its last `dropped` digits, rounded half up. It is long multiplication, 19 digits at a time. */
export function wideProduct(a: Sql, b: Sql, dropped: number): Sql {
  const base = tenTo(19);
  const halves = (x: Sql): Sql[] => [sql`${x} // ${base}`, sql`${x} % ${base}`];
  return bySizes(a, b, (x, y) =>
    bound([...halves(x), ...halves(y)], (xHigh, xLow, yHigh, yLow) =>
      bound([sql`${xHigh} * ${yLow} + ${xLow} * ${yHigh} + ${xLow} * ${yLow} // ${base}`], middle => {
        const first38 = sql`(${xHigh} * ${yHigh} + ${middle} // ${base})`;
        const last38 = sql`${middle} % ${base} * ${base} + ${xLow} * ${yLow} % ${base}`;
        return dropped > 38
          ? roundedOff(first38, dropped - 38)
          : sql`${first38} * ${tenTo(38 - dropped)} + ${roundedOff(last38, dropped)}`;
      }),
    ),
  );
}

/** `a / b` with `added` more digits, rounded half up. It is long division, a digit at a time. */
export function wideQuotient(a: Sql, b: Sql, added: number): Sql {
  return bySizes(a, b, (dividend, divisor) => {
    const state = (digits: Sql, rest: Sql): Sql =>
      sql`struct_pack(digits := ${digits} + ${rest} // ${divisor}, rest := ${rest} % ${divisor})`;
    // Ten times the rest may not fit, so it is taken as 3 × 3 + 1 times, and reduced after each step.
    const thrice = "(3 * so_far.rest)";
    const nineTimes = sql`(3 * (${thrice} % ${divisor}))`;
    const next = state(
      sql`10 * so_far.digits + 3 * (${thrice} // ${divisor}) + ${nineTimes} // ${divisor}`,
      sql`(${nineTimes} % ${divisor} + so_far.rest)`,
    );
    const last = sql`list_reduce(list_resize([${state("0", dividend)}], ${added + 1}), lambda so_far, unused: ${next})`;
    return bound([last], end => sql`${end}.digits + 2 * ${end}.rest // ${divisor}`);
  });
}
