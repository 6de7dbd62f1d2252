// Times the scheduler on clusters larger than any at hand: npm run bench:scheduler
import { execFileSync } from "node:child_process";
import { runWorkload, stages, type Workload } from "../../test/scale/cluster-model.ts";

const CLUSTER = { executors: 1000, cores: 4 };

function union(parents: number): Workload["nodes"] {
  const sources = Array.from({ length: parents }, (_, id) => ({ id, partitions: 10, dependencies: [] }));
  const dependencies = sources.map(({ id }) => ({ kind: "range", parent: id, offset: id * 10, count: 10 }) as const);
  return [...sources, { id: parents, partitions: parents * 10, dependencies }];
}

const WORKLOADS: Record<string, () => Workload> = {
  "a million tasks": () => ({ ...CLUSTER, nodes: stages(1e6) }),
  "a million tasks, with events": () => ({ ...CLUSTER, nodes: stages(1e6), observed: true }),
  "a million map tasks": () => ({ ...CLUSTER, nodes: stages(1e6, 1000) }),
  "10,000 by 10,000 shuffle": () => ({ ...CLUSTER, nodes: stages(10_000, 10_000) }),
  "the same, losing 10 executors": () => ({ ...CLUSTER, nodes: stages(10_000, 10_000), losses: 10 }),
  "10,000 jobs at once": () => ({ ...CLUSTER, nodes: stages(20), jobs: 10_000 }),
  "10,000 shuffles in a row": () => ({ ...CLUSTER, nodes: stages(...Array(10_000).fill(10)) }),
  "a union of 10,000": () => ({ ...CLUSTER, nodes: union(10_000) }),
};

const [name] = process.argv.slice(2);
if (name) {
  const workload = WORKLOADS[name]();
  const start = performance.now();
  const { launches, succeededJobs } = runWorkload(workload);
  const seconds = (performance.now() - start) / 1000;
  if (succeededJobs !== (workload.jobs ?? 1)) throw new Error(`${name}: a job did not succeed`);
  const peakMB = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(JSON.stringify({ tasks: launches, "tasks a second": Math.round(launches / seconds), "peak MB": peakMB }));
} else {
  // A process for each, so that the peak of memory is its own.
  const measure = (workload: string) =>
    execFileSync(process.execPath, [...process.execArgv, import.meta.filename, workload]);
  console.table(Object.fromEntries(Object.keys(WORKLOADS).map(key => [key, JSON.parse(measure(key).toString())])));
}
