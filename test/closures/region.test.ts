import { expect, onTestFinished, test, vi } from "vitest";
import { startCluster } from "../support/cluster.mjs";

test("tasks take the driver's time zone and locale, not their executor's", async () => {
  vi.stubEnv("TZ", "America/New_York");
  const cluster = await startCluster({ executors: 0 });
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return cluster.stop();
  });
  await cluster.addExecutor({ env: { TZ: "Asia/Tokyo", LC_ALL: "de_CH.UTF-8" } });
  const sc = (await cluster.session()).sparkContext;
  const show = () => [new Date("2027-01-01T20:00Z").toLocaleString(), (1234.5).toLocaleString()];
  expect(await sc.range(0, 1).map(show).first()).toEqual(show());
});
