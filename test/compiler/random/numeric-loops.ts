import type { Dice } from "./dice.ts";

/** Loops over shared numbers, of the kind that becomes a SIMD kernel. */
export function numericLoops(dice: Dice) {
  const term = (depth: number): string => {
    if (depth === 0) return dice.pick(["p[j]", "p[j]", "p[0]", "centre[j]", "centre[j]", "FACTOR", "sum", "k", "0.1"]);
    const [a, b] = [term(depth - 1), term(dice.below(depth))];
    return dice.pick([
      `(${a} + ${b})`,
      `(${a} - ${b})`,
      `(${a} * ${b})`,
      `(${a} / ${b})`,
      `Math.abs(${a})`,
      `Math.sqrt(${a})`,
      `(-${a})`,
    ]);
  };
  const compared = () => dice.pick(["<", "<", "<=", ">", ">=", "===", "!=="]);
  const inner = dice.pick([
    `sum += ${term(2)};`,
    `const d = p[j] - centre[j]; sum += d * d;`,
    `if (${term(1)} ${compared()} ${term(0)}) sum += ${term(1)}; else if (p[1] > 0) sum -= ${term(1)};`,
    `sum = ${term(0)} ${compared()} p[j] ? ${term(2)} : sum + 1;`,
    `if (centre[j] > 1) sum += ${term(2)}; else total *= ${term(1)};`,
  ]);
  const after = dice.pick([
    "",
    "",
    "",
    "",
    "total += sum;",
    "if (sum > 50) break;",
    "if (k === 2) continue;",
    "if (k > 2) break;",
  ]);
  return `p => { let best = ${dice.pick(["-1", "0"])}, least = ${dice.pick(["Infinity", "p[2]"])}, total = 1;
    ${dice.pick(["", "", "if (p[0] !== 2)"])} for (let k = 0; k < CENTRES.length; k++) { const centre = CENTRES[k]; let sum = 0;
      for (let j = 0; j < ${dice.pick(["p.length", "p.length", "p.length", "3", "3", "3", "centre.length"])}; j++) { ${inner} } ${after}
      if (${dice.pick(["", "", "!"])}(sum ${compared()} least)) { least = sum; best = k; } }
    return [best, least + total]; }`;
}
