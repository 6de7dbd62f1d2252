import { expect, test } from "vitest";
import { AddressMix, reachableAddress } from "../src/addresses.ts";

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
  const mix = new AddressMix();
  const mixedAfter = (executor: string, address?: string) => {
    mix.set(executor, address);
    return mix.isMixed;
  };
  const steps = [
    mixedAfter("a", "127.0.0.1:1"),
    mixedAfter("b", "[::1]:2"),
    mixedAfter("c", "192.0.2.5:2"),
    mixedAfter("c"),
  ];
  expect(steps).toEqual([false, false, true, false]);
});
