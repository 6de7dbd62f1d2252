// Turns what slots report of the compiler into a note on each operator, in the user's terms.
import type { CompilerNote, Cure, LoopReport, NodeId } from "#plan";

const ADVICE: Record<Cure, string> = {
  effect: "Move that into a later step of its own, so that the steps before it can be compiled.",
  state: "Broadcast the data, and do not change it.",
  pattern: "Write the pattern as a literal, or make it once outside the function.",
  private: "Use an ordinary field.",
  order: "Compare in the form `a.x - b.x || a.y - b.y`.",
  uneven: "Filter such records out first, or give a field the same type in every record.",
};

const TOTALS_ADVICE = "Keep a number, or a fixed array or object of numbers, and merge it by arithmetic alone.";
const NO_GAIN = "no faster form of it was found";

/** Puts a task's stack in terms of the user's source files. */
export type StackMapper = (stack: string) => string;

type Why = Pick<CompilerNote, "reason" | "line" | "advice">;

function lineAt(place: string, mapStack: StackMapper): string | undefined {
  return /([^/\\]+:\d+):\d+$/.exec(mapStack(`    at ${place}`))?.[1];
}

function whyNot({ part, operators, refusal }: LoopReport, node: NodeId, mapStack: StackMapper): Why {
  if (refusal?.node === node) {
    const { reason, place, cure } = refusal;
    const advice = part === "totals" ? TOTALS_ADVICE : cure && ADVICE[cure];
    return { reason: `it ${reason}`, line: place && lineAt(place, mapStack), advice };
  }
  const nodes = operators.map(operator => operator.node);
  const follows = refusal && nodes.indexOf(refusal.node) < nodes.indexOf(node);
  return { reason: follows ? "it follows a step that is not compiled" : NO_GAIN };
}

/** Adds a task's reports to the notes of its stage. An operator keeps the first reason that is given for it. */
export function addReports(notes: CompilerNote[], reports: LoopReport[], mapStack: StackMapper): void {
  for (const report of reports) {
    const { part, operators, compiled, refusal, records, misses } = report;
    for (const operator of operators) {
      let note = notes.find(({ node }) => node === operator.node);
      if (!note) notes.push((note = { ...operator, part, compiled: false, records: 0, misses: 0 }));
      const isCompiled = compiled.includes(operator.node);
      if (isCompiled) {
        // A task that ended before its loop was ready has no bearing on the others.
        if (!note.compiled && note.reason === NO_GAIN) note.reason = undefined;
        note.compiled = true;
        note.records += records;
        note.misses += misses;
      }
      const isHindered = part === "totals" ? refusal : !isCompiled && (refusal || !note.compiled);
      if (isHindered && (note.reason ?? NO_GAIN) === NO_GAIN)
        Object.assign(note, whyNot(report, operator.node, mapStack));
    }
  }
  notes.sort((a, b) => a.node - b.node);
}
