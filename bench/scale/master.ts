// What the master spends on a large cluster: npm run bench:master [EXECUTORS ATTACHED SUBMITTED]
import { runMaster } from "../../test/scale/master-model.ts";

const [executors = 1000, attached = 200, submitted = 2000] = process.argv.slice(2).map(Number);
const { costs } = runMaster({ executors, attached, submitted });

const STEPS: Record<keyof typeof costs, string> = {
  attach: `${attached} drivers attach`,
  join: `${executors} executors join`,
  submit: `${submitted} applications are submitted`,
  heartbeats: "every executor sends a heartbeat",
  status: "the status is listed",
  loss: "every executor is lost",
};

for (const [step, { ms, bytes }] of Object.entries(costs)) {
  const figures = `${ms.toFixed(1).padStart(9)} ms ${(bytes / 1000 / attached).toFixed(1).padStart(9)} kB to each driver`;
  console.log(STEPS[step as keyof typeof costs].padEnd(36), figures);
}
console.log(`peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
