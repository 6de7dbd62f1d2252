import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { hibana, startCluster } from "../support/cluster.mjs";

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-sql-"));
afterAll(() => fs.rmSync(cwd, { recursive: true }));

fs.writeFileSync(path.join(cwd, "sold.csv"), "item,n\ntea,3\njam,9\ntea,4\n");
fs.writeFileSync(
  path.join(cwd, "views.sql"),
  "CREATE TEMP VIEW sold USING csv OPTIONS (path 'sold.csv', header true, inferSchema true);",
);

const TOTALS = "SELECT item, sum(n) AS n FROM sold GROUP BY item ORDER BY item";

test("-e prints a table, and says when it leaves rows out", async () => {
  const { code, stdout } = await hibana(["sql", "-i", "views.sql", "--rows", "1", "-e", TOTALS], { cwd }).done;
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: "+----+---+\n|item|n  |\n+----+---+\n|jam |9  |\n+----+---+\nonly showing top 1 row\n",
  });
});

test("a script stops at its first error, which gives the script's line", async () => {
  fs.writeFileSync(path.join(cwd, "bad.sql"), "SELECT ';' AS a; -- not the end;\n\nSELECT\n  nothing;\nSELECT 2;");
  const { code, stdout, stderr } = await hibana(["sql", "--format", "json", "-f", "bad.sql"], { cwd }).done;
  expect({ code, stdout }).toEqual({ code: 1, stdout: '{"a":";"}\n' });
  expect(stderr).toContain("There is no column `nothing`.\nAt line 4, column 3");
});

test("it runs on a cluster, and prints every row as JSON", async () => {
  const cluster = await startCluster({ executors: 2 });
  try {
    const { stdout } = await cluster.run(["sql", "-i", "views.sql", "--format", "json", "-e", TOTALS], { cwd }).done;
    expect(stdout).toBe('{"item":"jam","n":9}\n{"item":"tea","n":7}\n');
  } finally {
    await cluster.stop();
  }
});
