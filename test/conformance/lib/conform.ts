import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as hibana from "hibana";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCluster } from "../../support/cluster.mjs";
import { loadCases, loadExpected, makeTmp } from "./suite.mjs";
import { encode, matches } from "./values.mjs";

/** A case that must throw is not satisfied by a feature that is simply absent. */
const ABSENT = /is not (a function|defined|a constructor|(async )?iterable)|Cannot read properties of/;
const CONF = { "spark.app.name": "conformance", "spark.sql.session.timeZone": "UTC" };

const cases = await loadCases();
const expected = loadExpected().cases;
const root = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-conformance-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

/** Spark leaves hidden checksum files. */
const listing = dir =>
  fs
    .readdirSync(dir)
    .filter(name => !name.startsWith("."))
    .sort();

const parts = dir =>
  listing(dir)
    .filter(name => name.startsWith("part-"))
    .map(name => fs.readFileSync(path.join(dir, name), "utf8"));

async function printed(action) {
  let text = "";
  const spy = vi.spyOn(process.stdout, "write").mockImplementation(chunk => Boolean((text += chunk)));
  try {
    await action();
  } finally {
    spy.mockRestore();
  }
  return text.trimEnd().split("\n");
}

/** Declares a test for each case of the topics, or of all. */
export function conform(mode: "local mode" | "a cluster", settings = {}, topics?: string[]) {
  const conf = { ...CONF, ...settings };
  let cluster: any;
  let spark: hibana.SparkSession;
  beforeAll(async () => {
    if (mode === "a cluster") cluster = await startCluster({ executors: 2 });
    spark = await (cluster?.session(conf) ??
      hibana.SparkSession.builder().master("local[2]").config(conf).getOrCreate());
  });
  afterAll(() => (cluster ?? spark).stop());

  for (const each of cases.filter(({ topic }) => topics?.includes(topic) ?? true)) {
    test(each.id, async () => {
      const recorded = expected[each.id];
      expect(recorded?.stamp, "the case has changed, so run record.mjs").toBe(each.stamp);
      const [tmp, given] = [makeTmp(root, each.files), structuredClone(each.given)];
      const running = each.js({ spark, sc: spark.sparkContext, hibana, tmp, given, listing, parts, printed });
      if (each.compare === "throws") {
        await expect(running).rejects.toThrow(each.message);
        await expect(running).rejects.toSatisfy(error => !ABSENT.test(error.message));
      } else {
        const answer = encode(await running);
        expect(answer, `Spark gave ${JSON.stringify(recorded.value)}`).toSatisfy(got =>
          matches(recorded.value, got, each),
        );
      }
    });
  }
}
