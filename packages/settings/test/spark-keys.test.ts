import { afterEach, expect, test, vi } from "vitest";
import {
  DEFAULT_SETTINGS,
  FIXED_VALUES,
  resolveSession,
  SUBMITTED_CONF_VARIABLE,
  sessionTimeZone,
} from "../src/index.ts";

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ["spark.sql.ansi.enabled", false, /can only be true .* try_cast/],
  ["spark.sql.caseSensitive", "TRUE", /can only be false/],
  ["spark.sql.legacy.timeParserPolicy", "LEGACY", /can only be CORRECTED/],
  ["spark.files.ignoreCorruptFiles", true, /can only be false/],
  ["spark.sql.of.a.later.release", 1, /is not supported/],
  ["spark.sql.sources.partitionoverwritemode", "dynamic", /Did you mean spark.sql.sources.partitionOverwriteMode/],
  ["spark.sql.sources.partitionOverwriteMode", "some", /one of static, dynamic/],
  ["spark.hadoop.fs.s3a.server-side-encryption-algorithm", "SSE-KMS", /bucket's default/],
  ["spark.hadoop.fs.s3a.bucket.lake.endpoint", "other", /every bucket/],
  [
    "spark.hadoop.fs.s3a.aws.credentials.provider",
    "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider",
    /profile/,
  ],
  ["fs.s3a.endpoint", "other", /Write it as spark.hadoop.fs.s3a.endpoint/],
  ["spark.driver.extraJavaOptions", "-Duser.timezone=UTC", /Set spark.sql.session.timeZone/],
])("%s=%s is refused, from the builder and from --conf", (key, value, message) => {
  expect(() => resolveSession({ [key]: value }, {})).toThrow(message);
  expect(() => resolveSession({}, { [SUBMITTED_CONF_VARIABLE]: JSON.stringify({ [key]: value }) })).toThrow(message);
});

test("Spark's defaults are accepted in silence, and keys that only tune it with a warning", () => {
  const defaults = Object.fromEntries([...FIXED_VALUES].map(([key, [value]]) => [key, value.toUpperCase()]));
  expect(resolveSession(defaults, {}).warnings).toEqual([]);
  const tuning = {
    "spark.sql.adaptive.enabled": false,
    "spark.sql.execution.arrow.pyspark.enabled": true,
    "spark.hadoop.fs.s3a.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
    "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
  };
  expect(resolveSession(tuning, {}).warnings).toEqual(
    Object.keys(tuning).map(key => `${key} has no effect in hibana.`),
  );
});

test("Hadoop's anonymous provider sends no credentials", () => {
  const given = {
    "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider",
  };
  expect(resolveSession(given, {})).toMatchObject({ settings: { "hibana.s3.anonymous": true }, warnings: [] });
});

test.each(["Asia/Tokyo", "JST-9", "UTC0", "", ":/etc/localtime", "nonsense"])(
  "TZ=%s gives a zone with the clock of a Date",
  value => {
    vi.stubEnv("TZ", value);
    const time = new Date("2027-07-01T00:00Z");
    expect(time.toLocaleString("en-US", { timeZone: sessionTimeZone(DEFAULT_SETTINGS) })).toBe(
      time.toLocaleString("en-US"),
    );
  },
);
