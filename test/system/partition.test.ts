import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, TestProcess } from "../support/processes.mjs";

const ip = (command: string) => execFileSync("ip", command.split(" "));

function addNamespace(name: string) {
  const namespace = `hibana-${process.pid}-${name}`;
  ip(`netns add ${namespace}`);
  onTestFinished(() => void ip(`netns delete ${namespace}`));
  ip(`-n ${namespace} link set lo up`);
  return namespace;
}

test("a job is exact when nftables cuts an executor off, and the executor returns when it is healed", async () => {
  // The bridge is in a namespace too, so nothing here has a route to the machine's own network.
  const hub = addNamespace("hub");
  ip(`-n ${hub} link add name switch up type bridge`);
  ip(`-n ${hub} address add 10.77.0.1/24 dev switch`);
  const hosts = [2, 3, 4].map(host => {
    const namespace = addNamespace(`${host}`);
    ip(`-n ${hub} link add name port${host} type veth peer name uplink netns ${namespace}`);
    ip(`-n ${hub} link set port${host} master switch up`);
    ip(`-n ${namespace} address add 10.77.0.${host}/24 dev uplink`);
    ip(`-n ${namespace} link set uplink up`);
    return `${namespace}=10.77.0.${host}`;
  });
  const script = path.join(ROOT, "test/faults/partition.mjs");
  const driver = new TestProcess(["ip", "netns", "exec", hub, process.execPath, script, "10.77.0.1", ...hosts]);
  const { code, stdout, stderr } = await driver.done;
  expect(stdout.trim().split("\n"), stderr).toEqual([
    "exact when cut off from everyone",
    "back under a new identity",
    "exact when cut off from peers",
    "every executor is in use again",
  ]);
  expect(code).toBe(0);
});
