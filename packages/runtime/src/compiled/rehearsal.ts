// Compiles loops only to see how far they get. No record is read, and none of the user's functions is called.
import { compileLoop, type Source } from "#compiler";
import type { LoopReport, RehearsedLoop } from "#plan";
import { MAX_LOOP_STEPS } from "../parts.ts";
import type { RunningTask } from "../task.ts";
import { newReport, reported } from "./reports.ts";
import { COUNT_PLAN } from "./sink-plans.ts";

const LINES: Source = { kind: "lines", isAscii: true };
const ANY_RECORDS: Source = { kind: "columns", reader: { kind: "item", at: 0 } };
const PATCHED = { message: "runs where a JavaScript built-in has been changed" };

async function rehearseSteps(task: RunningTask, steps: RehearsedLoop["steps"], source: Source): Promise<LoopReport> {
  const { program } = task;
  const functions: unknown[] = [];
  for (const { step } of steps) functions.push("fn" in step ? await task.value(step.fn) : undefined);
  const operators = steps.map(({ operator }) => operator);
  const nodes = operators.map(({ node }) => node);
  const report = newReport("function", operators);
  if (!program.builtInsAreOriginal()) return { ...report, refusal: reported(task, nodes[0], PATCHED) };
  await program.parseNew(texts => task.callDriver("syntax", texts));
  const { loop, refusal } = compileLoop({
    program,
    source,
    kinds: steps.map(({ step }) => step.kind),
    functions,
    sink: COUNT_PLAN,
    findings: [],
    sinkMayChangeRecords: false,
    mayChangeState: first => functions.slice(first).some(fn => fn && program.reachesState(fn)),
  });
  return {
    ...report,
    compiled: nodes.slice(0, loop?.steps ?? 0),
    refusal: refusal && reported(task, nodes[refusal.step] ?? nodes.at(-1), refusal),
  };
}

export async function rehearse(task: RunningTask, loops: RehearsedLoop[]): Promise<LoopReport[]> {
  const reports: LoopReport[] = [];
  for (const { steps, readsLines } of loops) {
    for (let start = 0; start < steps.length; start += MAX_LOOP_STEPS) {
      const source = readsLines && start === 0 ? LINES : ANY_RECORDS;
      reports.push(await rehearseSteps(task, steps.slice(start, start + MAX_LOOP_STEPS), source));
    }
  }
  return reports;
}
