import { expect, test } from "vitest";
import { losslessType, parseType, typeName } from "../src/index.ts";

test.each([
  ["int", "bigint", "bigint"],
  ["smallint", "float", "float"],
  ["int", "float", "double"],
  ["bigint", "double", undefined],
  ["decimal(9,2)", "double", undefined],
  ["int", "decimal(4,3)", "decimal(13,3)"],
  ["decimal(38,0)", "decimal(4,3)", undefined],
  ["date", "timestamp_ntz", "timestamp_ntz"],
  ["date", "timestamp", undefined],
  ["int", "string", undefined],
  ["array<void>", "array<int>", "array<int>"],
  ["struct<a:int>", "struct<a:bigint,b:string>", "struct<a:bigint,b:string>"],
  ["map<string,int>", "map<string,boolean>", undefined],
])("%s and %s are held without loss by %s", (a, b, wider) => {
  for (const [first, second] of [
    [a, b],
    [b, a],
  ]) {
    const type = losslessType(parseType(first), parseType(second));
    expect(type && typeName(type)).toBe(wider);
  }
});
