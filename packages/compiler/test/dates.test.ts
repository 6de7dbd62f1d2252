import { expect, test } from "vitest";
import { clippedTime, ISO_CHARACTERS, isoTimeOf, UTC_PARTS, writeIsoTime } from "../src/support/dates.ts";

const DAY_MS = 86_400_000;
const around = (text: string) => Array.from({ length: 800 }, (_, day) => Date.parse(text) + day * (DAY_MS - 123_457));
const TIMES = [
  ...["-000001-01-01", "1899-01-01", "1969-01-01", "1999-01-01", "2023-01-01", "9999-01-01"].flatMap(around),
  ...[-0, -0.5, -1, 1.5, 8.64e15, -8.64e15, 8.64e15 - 1, 8.64e15 + 1, Number.NaN, Infinity],
];

test("the parts of a time are those of its Date", () => {
  const differing = TIMES.filter(time =>
    Object.entries(UTC_PARTS).some(
      ([part, of]) => !Object.is(of(clippedTime(time)), new Date(time)[`getUTC${part}`]()),
    ),
  );
  expect(differing).toEqual([]);
});

test("a time is written as toISOString writes it, if its year has four digits", () => {
  const view = new DataView(new ArrayBuffer(ISO_CHARACTERS));
  const differing = TIMES.map(clippedTime).filter(time => {
    const written = writeIsoTime(view, 0, time) && Buffer.from(view.buffer).toString();
    const expected = new Date(time).toJSON();
    return written !== (expected?.length === ISO_CHARACTERS && expected);
  });
  expect(differing).toEqual([]);
});

test("a text is read as Date.parse reads it, or is left to that", () => {
  const texts = around("1999-01-01")
    .map(time => new Date(time).toISOString())
    .flatMap(text => [text, text.slice(0, 10), `${text.slice(0, 19)}Z`]);
  const spoilt = texts.flatMap((text, i) => [..."09 é"].map(char => [...text].with(i % text.length, char).join("")));
  const isRead = (text: string) => !Number.isNaN(isoTimeOf(text));
  expect(texts.filter(text => !isRead(text)).map(text => text.slice(5, 10))).toEqual(["02-29", "02-29", "02-29"]);
  expect([...texts, ...spoilt].filter(text => isRead(text) && isoTimeOf(text) !== Date.parse(text))).toEqual([]);
});
