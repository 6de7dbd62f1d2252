import { expect, test } from "vitest";
import { writeOnce } from "../src/index.ts";
import { refusal, startMockS3 } from "./mock-s3.ts";

test.each([
  ["keeps", () => undefined],
  ["ignores", ({ headers }) => void delete headers["if-none-match"]],
  ["refuses", ({ headers }) => headers["if-none-match"] && refusal(501, "NotImplemented")],
])("on a store that %s the condition of a write, a version of a log is written once", async (_, habit) => {
  const store = await startMockS3();
  store.before = habit;
  const writers = await Promise.all([store.connect(), store.connect()]);
  const write = (writer, text) => writeOnce(writers[writer], "s3://lake/log/0", text);
  const outcomes = await Promise.all([write(0, "0"), write(1, "1")]);
  expect(await write(0, "late")).toBe(false);
  const text = String(store.objects.get("log/0").body);
  expect([text, outcomes[1 - Number(text)]]).toEqual([expect.stringMatching(/^[01]$/), false]);
  expect(store.keys().filter(key => !key.includes("_claims"))).toEqual(["log/0"]);
});
