import { expect, test } from "vitest";
import { parseMasterUrl } from "../src/master-url.ts";
import { hideSecrets } from "../src/secrets.ts";
import { resolveSession, SUBMITTED_CONF_VARIABLE } from "../src/session.ts";
import { CONNECTION_SETTINGS, readSettings, settingsAsEnvironment } from "../src/table.ts";

const session = (given: Record<string, unknown>, env = {}) => resolveSession(given, env);

test("the builder wins over submit, which wins over the environment", () => {
  const env = { HIBANA_MASTER: "local[3]" };
  const submitted = { ...env, [SUBMITTED_CONF_VARIABLE]: '{"spark.master":"local[2]"}' };
  expect(session({}).masterUrl).toBe("local[*]");
  expect(session({}, env).masterUrl).toBe("local[3]");
  expect(session({}, submitted).masterUrl).toBe("local[2]");
  expect(session({ "spark.master": "local" }, submitted).masterUrl).toBe("local");
});

test.each([
  ["spark.driver.maxResultSize", "1.5g", 1.5 * 2 ** 30],
  ["spark.driver.maxResultSize", 0, 0],
  ["spark.files.maxPartitionBytes", "64KiB", 65_536],
  ["spark.executor.memory", "512", 2 ** 29],
  ["hibana.task.killGrace", "2min", 120_000],
  ["spark.speculation", "TRUE", true],
  ["hibana.external", "a, b", ["a", "b"]],
])("%s reads %j", (key, given, value) => {
  expect((session({ [key]: given }).settings as any)[key]).toEqual(value);
});

test.each([
  ["spark.task.cpus", "1.5", 'spark.task.cpus must be a whole number from 1 to 1024, not "1.5".'],
  ["spark.executor.memory", "4 gigs", "a size such as 512m or 4g"],
  ["hibana.task.killGrace", "-1s", "a time such as"],
  ["hibana.driver.route", "sideways", "one of auto, relay, direct"],
  ["spark.task.cpus", {}, "must be a string, number or boolean"],
  ["spark.task.maxFailure", 1, "Did you mean spark.task.maxFailures?"],
  ["hibana.driver.rout", "relay", "Did you mean hibana.driver.route?"],
  ["spark.executorenv.KEY", "x", "Did you mean spark.executorEnv.KEY?"],
])("%s refuses %j", (key, given, message) => {
  expect(() => session({ [key]: given })).toThrow(message);
});

test("Spark's keys that mean nothing here get a warning, and the user's own get none", () => {
  const { warnings } = session({ "spark.some.config.option": 1, "spark.executor.cores": 2, "my.own": 3 });
  expect(warnings).toEqual([expect.stringMatching("no effect"), expect.stringMatching("share all the cores")]);
});

test("secrets stay out of the settings that executors get, and out of what is shown", () => {
  const { settings, env, conf } = session({ "hibana.token": "MARK", "spark.executorEnv.PG": "MARK" });
  expect(env).toEqual({ PG: "MARK" });
  expect(JSON.stringify([settings, hideSecrets(conf)])).not.toContain("MARK");
});

test("settings survive being passed to another process as variables", () => {
  const values = readSettings(CONNECTION_SETTINGS, { "spark.network.timeout": "1500ms", "hibana.token": "t" }, {});
  expect(readSettings(CONNECTION_SETTINGS, {}, settingsAsEnvironment(CONNECTION_SETTINGS, values))).toEqual(values);
});

test.each([
  ["local", { kind: "local", cores: 1 }],
  ["local[4, 2]", { kind: "local", cores: 4, maxFailures: 2 }],
  ["hibana://master", { kind: "cluster", address: "master:7077" }],
  ["hibana://[::1]:9/", { kind: "cluster", address: "[::1]:9" }],
])("%s is a master URL", (url, master) => {
  expect(parseMasterUrl(url)).toEqual(master);
});

test.each([
  ["spark://host:7077", "cannot join a Spark cluster"],
  ["yarn", "YARN or Mesos"],
  ["mesos://host:5050", "YARN or Mesos"],
  ["local[0]", "N from 1"],
  ["localhost:7077", "Write hibana://host:port"],
  ["hibana://host:70770", "Write hibana://host:port"],
  ["hibana://secret@host", '"hibana://…@host"'],
])("%s is refused with advice", (url, advice) => {
  expect(() => parseMasterUrl(url)).toThrow(advice);
});
