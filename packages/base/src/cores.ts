import fs from "node:fs";
import { availableParallelism } from "node:os";

/** The files that hold a container's quota of CPU time and its period, in cgroups v2 and v1. */
const QUOTA_FILES = [["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]];

/** The machine's cores, or the container's quota if that is less, which Node 20 does not count. */
export function availableCores(cgroup = "/sys/fs/cgroup"): number {
  const files = QUOTA_FILES.find(([name]) => fs.existsSync(`${cgroup}/${name}`)) ?? [];
  const [quota, period] = files.flatMap(name => fs.readFileSync(`${cgroup}/${name}`, "latin1").split(" ")).map(Number);
  return Math.min(availableParallelism(), quota > 0 ? Math.max(1, Math.floor(quota / period)) : Infinity);
}
