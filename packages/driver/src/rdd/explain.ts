// What `rdd.explain()` prints. An operator is described by the last stage that compiled it, or tried to. For the others
// a slot rehearses: it compiles copies of their functions, and calls none. So no closure is fixed, and no file is read.
import { formatCount, plural } from "#base";
import type { CompilerNote, LoopReport, RehearsedLoop, Step } from "#plan";
import { runAction } from "../application/action.ts";
import type { Application } from "../application/application.ts";
import { ancestry } from "../lineage/ancestry.ts";
import type { Lineage } from "../lineage/lineage.ts";
import { given } from "../lineage/sources.ts";
import { addReports } from "../monitoring/compiler-notes.ts";

const MAX_OPERATORS = 200;

/** Steps that run as one loop, and the RDD that it reads. */
interface Loop {
  input: Lineage;
  steps: Lineage[];
}

type Verdict = Pick<CompilerNote, "part" | "compiled" | "reason" | "line" | "advice">;

type NoteFinder = (operator: Lineage) => CompilerNote | undefined;

interface Row {
  title: string;
  verdict: Verdict | undefined;
  isForecast: boolean;
}

function loopsAmong(operators: Lineage[]): Loop[] {
  const shown = new Set(operators);
  const loops: Loop[] = [];
  const addLoopTo = (last: Lineage): void => {
    const steps: Lineage[] = [];
    let input = last;
    for (; input.step && shown.has(input) && (input === last || !input.isStored); [input] = input.parents)
      steps.unshift(input);
    if (steps.length > 0) loops.push({ input, steps });
  };
  for (const operator of operators) {
    if (operator.isStored || operator === operators.at(-1)) addLoopTo(operator);
    if (!operator.step) for (const parent of operator.parents) if (!parent.isStored) addLoopTo(parent);
  }
  return loops;
}

/** Compiled loops read batches, which an iterator does not give. */
function hindranceOf({ input }: Loop): Verdict | undefined {
  if (!input.iterates || input.isStored) return undefined;
  return { part: "function", compiled: false, reason: `${input.label} gives it records one at a time` };
}

/** The notes name RDDs, not nodes, since there may be no plan yet. */
async function rehearse(application: Application, loops: Loop[]): Promise<CompilerNote[]> {
  const closures = new Map(loops.flatMap(({ steps }) => steps).map(rdd => [rdd, rdd.step!.fn?.forTrial()]));
  const stepOf = (rdd: Lineage): Step => {
    const closure = closures.get(rdd);
    return { kind: rdd.step!.kind, ...(closure && { fn: closure.shipped }) } as Step;
  };
  const rehearsed = ({ input, steps }: Loop): RehearsedLoop => ({
    readsLines: input.label === "textFile" && !input.isStored,
    steps: steps.map(rdd => ({ operator: { node: rdd.id, label: rdd.label }, step: stepOf(rdd) })),
  });
  const used = [...closures.values()].filter(closure => closure !== undefined);
  const [reports] = await runAction("explain", given(application, "explain", [], 1), used, action =>
    action.run<LoopReport>({ kind: "rehearse", loops: loops.map(rehearsed) }),
  );
  const notes: CompilerNote[] = [];
  addReports(notes, reports, stack => application.shipping.mapStack(stack));
  return notes;
}

async function forecastsFor(application: Application, loops: Loop[]): Promise<Map<number, Verdict>> {
  const verdicts = new Map<number, Verdict>();
  const free = loops.filter(loop => !hindranceOf(loop));
  for (const loop of loops) {
    const hindrance = hindranceOf(loop);
    if (hindrance) for (const { id } of loop.steps) verdicts.set(id, hindrance);
  }
  if (free.length > 0) for (const note of await rehearse(application, free)) verdicts.set(note.node, note);
  return verdicts;
}

function wordsFor({ verdict, isForecast }: Row): string[] {
  if (!verdict) return [];
  const { part, compiled, reason, line, advice } = verdict;
  const outcome = !compiled ? "not compiled" : reason ? "partly compiled" : "compiled";
  const subject = isForecast ? "probably " : part === "totals" ? "totals " : "";
  const why = reason ? `, because ${reason}${line ? ` (${line})` : ""}` : "";
  return [subject + outcome + why, ...(advice ? [advice] : [])];
}

/** One call, such as `distinct`, may make several RDDs. They share a row, which tells what ran if anything did. */
function rowsOf(operators: Lineage[], noteOn: NoteFinder, forecasts: Map<number, Verdict>): Row[] {
  const rows: Row[] = [];
  for (const operator of operators) {
    const note = noteOn(operator);
    const verdict = note ?? forecasts.get(operator.id);
    const row = { title: `${operator.label} at ${operator.callSite}`, verdict, isForecast: !note };
    const last = rows.at(-1);
    if (last?.title !== row.title || operator.step?.fn?.isUsersCode) rows.push(row);
    else if (note || !last.verdict) Object.assign(last, row);
  }
  return rows;
}

function tableOf(rows: Row[]): string[] {
  const width = Math.max(...rows.map(({ title }) => title.length)) + 2;
  return rows.flatMap(row => {
    const [first = "", ...rest] = wordsFor(row);
    return [(row.title.padEnd(width) + first).trimEnd(), ...rest.map(text => " ".repeat(width) + text)];
  });
}

export async function explain(root: Lineage): Promise<string> {
  const { application } = root;
  const { settings, status } = application;
  application.requireRunning();
  if (!settings["hibana.compiler.enabled"]) return "Nothing is compiled, because hibana.compiler.enabled is false.";
  const all = ancestry(root);
  const operators = all.slice(-MAX_OPERATORS);
  const latest = status.latestCompilerNotes();
  const noteOn: NoteFinder = ({ plan }) => plan?.nodes.map(({ id }) => latest.get(id)).find(note => note !== undefined);
  const untried = loopsAmong(operators).filter(({ steps }) => !steps.every(noteOn));
  const rows = rowsOf(operators, noteOn, await forecastsFor(application, untried));

  const lines = tableOf(rows);
  if (all.length > operators.length) lines.unshift(`(${plural(all.length - operators.length, "earlier operator")})`);
  const threshold = formatCount(settings["hibana.compiler.minRecords"]);
  const footnotes: string[] = [];
  if (rows.some(({ isForecast }) => !isForecast)) footnotes.push("This is how the operators last ran.");
  if (rows.some(({ verdict, isForecast }) => verdict && isForecast))
    footnotes.push(`"Probably" is a forecast: a step is compiled only once it has met ${threshold} records.`);
  if (footnotes.length > 0) lines.push("", footnotes.join(" "));
  return lines.join("\n");
}
