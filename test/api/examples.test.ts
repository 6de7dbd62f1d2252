import fs from "node:fs";
import { expect, test } from "vitest";
import { hibana, ROOT } from "../support/cluster.mjs";

/** It needs a database, so test/system runs it. */
const SYSTEM_EXAMPLES = ["nightly", "own-file-system", "postgres-load"];

const number = (output: string, label: string) => Number(output.match(new RegExp(`${label} (\\S+)`))![1]);

const CHECKS: Record<string, (output: string) => void> = {
  "word-count": output => {
    const words = fs
      .readFileSync(`${ROOT}/LICENSE`, "utf8")
      .toLowerCase()
      .split(/[^a-z']+/)
      .filter(Boolean);
    const counts = [...new Set(words)]
      .sort()
      .map(word => [words.filter(other => other === word).length, word] as const);
    const topTen = counts.sort((a, b) => b[0] - a[0]).slice(0, 10);
    expect(output.trim().split(/\s+/)).toEqual(topTen.flat().map(String));
  },
  "log-mining": output =>
    expect(output).toBe(
      "8 requests; unreadable lines: 1\n4 clients were sent 8200 bytes\n" +
        "server errors on /checkout: 2\nserver errors on /search: 1\n",
    ),
  // The fixed point of rank = 0.15 + 0.85 * received.
  "page-rank": output => expect(output).toBe("1.48 home\n1.11 docs\n0.78 blog\n0.62 api\n"),
  "k-means": output => expect(output).toBe("centre at 0, 0\ncentre at 10, 2\ncentre at 4, 9\n"),
  "logistic-regression": output => expect(number(output, "accuracy")).toBeGreaterThan(0.97),
  pi: output => expect(number(output, "roughly")).toBeCloseTo(Math.PI, 1),
  "broadcast-lookup": output => expect(output).toBe("Ghana: 20000\nJapan: 40000\nPortugal: 20000\nunknown: 20000\n"),
  "custom-classes": output => expect(output).toBe("jam: €4.25\ntea: €22.00\n"),
  "api-fan-out": output => expect(output).toBe(`prices add up to ${2 * (4950 - 13)}\ngave up on 13 (status 404)\n`),
};

test("every example has a check", () => {
  const examples = fs.readdirSync(`${ROOT}/examples`).filter(name => name.endsWith(".ts"));
  expect(examples.sort()).toEqual([...Object.keys(CHECKS), ...SYSTEM_EXAMPLES].map(name => `${name}.ts`).sort());
});

test.each(Object.keys(CHECKS))("%s prints the right answer", async name => {
  const { code, stdout, stderr } = await hibana(["submit", "--master", "local[2]", `examples/${name}.ts`], {
    cwd: ROOT,
  }).done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  CHECKS[name](stdout);
});
