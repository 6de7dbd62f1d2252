import { expect, test } from "vitest";
import { isMixed, reachableAddress } from "../src/addresses.ts";

test.each([
  ["worker:7078", "192.0.2.5:40000", "worker:7078"],
  ["127.0.0.1:7078", "127.0.0.1:40000", "127.0.0.1:7078"],
  ["0.0.0.0:7078", "192.0.2.5:40000", "192.0.2.5:7078"],
  ["0.0.0.0:7078", "::ffff:192.0.2.5:40000", "192.0.2.5:7078"],
  ["[::]:7078", "2001:db8::5:40000", "[2001:db8::5]:7078"],
  ["0.0.0.0:7078", "127.0.0.1:40000", "192.0.2.1:7078"],
])("an executor at %s that calls from %s is known as %s", (given, caller, known) => {
  expect(reachableAddress(given, caller, () => "192.0.2.1")).toBe(known);
});

test("an executor on another machine's loopback is refused with the cure", () => {
  expect(() => reachableAddress("127.0.0.1:7078", "198.51.100.5:40000")).toThrow("--host 0.0.0.0");
});

test("a cluster of which only a part is on loopback is noticed", () => {
  expect([isMixed(["127.0.0.1:1", "[::1]:2"]), isMixed(["127.0.0.1:1", "192.0.2.5:2"])]).toEqual([false, true]);
});
