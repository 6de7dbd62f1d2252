import fc from "fast-check";
import { expect, test } from "vitest";
import { Instant, patternPieces, timeFormatter, timestampParser } from "../src/index.ts";

const iso = timeFormatter("yyyy-MM-dd HH:mm:ss.SSSSSS", "UTC");

test.each([
  [undefined, "2024-3-5", "2024-03-04 23:00:00.000000"],
  [undefined, "2024-01-02T03:04:05.123456789-05:30", "2024-01-02 08:34:05.123456"],
  [undefined, "2024-01-02 03:04:05 America/New_York", "2024-01-02 08:04:05.000000"],
  [undefined, "0001-01-01 00:00:00Z", "0001-01-01 00:00:00.000000"],
  [undefined, "2024-10-27 02:30", "2024-10-27 00:30:00.000000"],
  [undefined, "2023-02-29", undefined],
  [undefined, "2024-01-02 03:04 Nowhere", undefined],
  ["dd-MMM-yy", "02-JAN-99", "2099-01-01 23:00:00.000000"],
  ["MMMM d yyyy h:mm a z", "JANUARY 2 2024 12:04 am PST", "2024-01-02 08:04:00.000000"],
  ["yyyyDDD[ HH'h'[mm]]X", "2024060 05hZ", "2024-02-29 05:00:00.000000"],
  ["hh:mm", "15:04", undefined],
  ["HH:mm a", "15:04 AM", undefined],
])("the pattern %s reads %s in Paris", (pattern, text, expected) => {
  const time = timestampParser("Europe/Paris", pattern)(text);
  expect(time && iso(time)).toBe(expected);
});

test.each([
  ["G y QQQ EEEE MMMM D F", "AD 2024 Q1 Tuesday January 9 2"],
  ["h K k a 'o''clock'[ SSSSSSSSS]", "12 0 24 AM o'clock 000007000"],
  ["X XXX Z ZZZZ O VV", "+0530 +05:30 +0530 GMT+05:30 GMT+5:30 Asia/Kolkata"],
])("the pattern %s writes %s", (pattern, text) => {
  expect(timeFormatter(pattern, "Asia/Kolkata")(new Instant(Date.parse("2024-01-08T18:30Z"), 7))).toBe(text);
});

test.each(["YYYY-MM-dd", "yyyy-MM-ddTHH", "ddd", "EEE", "yyyy]", "'open"])("%s is refused for parsing", pattern =>
  expect(() => patternPieces(pattern, "parsing")).toThrow(`The date pattern '${pattern}'`),
);

test("what is formatted is parsed, to the microsecond", () => {
  const pattern = "yyyy-MM-dd HH:mm:ss.SSSSSSXXXXX";
  const zones = fc.constantFrom("UTC", "America/New_York", "Australia/Lord_Howe");
  fc.assert(
    fc.property(fc.integer({ min: -1e14, max: 1e15 }), fc.nat(999), zones, (ms, micros, zone) => {
      const time = new Instant(ms, micros);
      expect(timestampParser("UTC", pattern)(timeFormatter(pattern, zone)(time))).toEqual(time);
    }),
    { seed: 1 },
  );
});
