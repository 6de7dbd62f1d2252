import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cpuQuota } from "../src/cores.ts";

const V1 = "cpu,cpuacct/cpu.cfs_";

test.each([
  ["a container", "0::/", { "cpu.max": "150000 100000\n" }, 1.5],
  ["no limit", "0::/", { "cpu.max": "max 100000\n" }, Infinity],
  ["a limit on a group above", "0::/pod/app", { "pod/cpu.max": "200000 100000", "pod/app/cpu.max": "max 100000" }, 2],
  ["version 1", "4:cpu,cpuacct:/docker/a\n3:cpuset:/", { [`${V1}quota_us`]: "50000", [`${V1}period_us`]: "100000" }, 0.5],
  ["version 1 with no limit", "4:cpu,cpuacct:/", { [`${V1}quota_us`]: "-1", [`${V1}period_us`]: "100000" }, Infinity],
  ["no cgroups", "", {}, Infinity],
])("the CPU quota is read under %s", (_, groups, files, cores) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-cores-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries({ ...files, "../../../proc/self/cgroup": groups })) {
    const file = path.join(root, "sys/fs/cgroup", name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  expect(cpuQuota(root)).toBe(cores);
});
