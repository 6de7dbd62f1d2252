import Decimal from "decimal.js";
import { SparkSession } from "hibana";
import { afterAll, expect, test, vi } from "vitest";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
afterAll(() => spark.stop());

const asText = async (value: unknown, type: string) =>
  (
    await spark
      .createDataFrame([[value]], `v ${type}`)
      .selectExpr("cast(v as string) v")
      .collect()
  )[0].v;

test("text integers and decimal.js values convert exactly", async () => {
  expect(await asText("9223372036854775807", "bigint")).toBe("9223372036854775807");
  expect(await asText(new Decimal("1234567890123456789012345.5"), "decimal(30,2)")).toBe(
    "1234567890123456789012345.50",
  );
  expect(await asText(new Decimal("1e-8"), "decimal(10,8)")).toMatch(/^(0\.00000001|1E-8)$/);
});

test("what does not fit is refused, with its class", async () => {
  for (const text of ["9223372036854775808", "1.5", "007", ""])
    await expect(asText(text, "bigint")).rejects.toThrow("cannot hold");
  await expect(asText(new Decimal("1.5"), "bigint")).rejects.toThrow("of the class Decimal");
});

test("show(false) cuts nothing", async () => {
  const log = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  await spark.createDataFrame([{ text: "x".repeat(40) }]).show(false);
  const printed = log.mock.calls.join();
  log.mockRestore();
  expect(printed).toContain("x".repeat(40));
});
