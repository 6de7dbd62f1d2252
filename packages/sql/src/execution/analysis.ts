// What `explain("analyze")` prints: the plan of a query's page, as text.
import { formatBytes, formatCount, formatDuration, plural } from "#base";
import { type QueryPart, type QueryProgress, type QueryStep, slowestStep } from "#plan";

function headingOf({ stages, partitions, computedPartitions }: QueryPart): string {
  const share = computedPartitions < partitions ? `${computedPartitions} of ` : "";
  return `${stages.length > 0 ? `Stage ${stages[0]}` : "Not run"}, on ${share}${plural(partitions, "partition")}`;
}

/** A join's other side, and each further input of a union, stands indented before the step that reads it. */
function depthsOf({ steps }: QueryPart): Map<number, number> {
  const depths = new Map<number, number>();
  for (const { id, inputs } of steps.toReversed()) {
    for (const [index, input] of inputs.entries()) depths.set(input, (depths.get(id) ?? 0) + Math.min(index, 1));
  }
  return depths;
}

export function analysisText({ parts, omittedParts }: QueryProgress): string {
  const slowest = slowestStep(parts);
  const row = (rows: string, bytes: string, time: string, text: string): string =>
    `${rows.padStart(13)} ${bytes.padStart(8)} ${time.padStart(10)}  ${text}`;
  const lineOf = (step: QueryStep, depth: number): string => {
    const { rows, bytes, ms, label, inputs, isBroadcast, kind } = step;
    const writer = kind === "scan" && parts.find(({ steps }) => steps.at(-1)!.id === inputs[0]);
    const notes = [
      writer && `from stage ${writer.stages[0]}`,
      isBroadcast && "broadcast",
      step === slowest && "slowest",
    ];
    const text = `${"  ".repeat(depth)}${label}${notes.map(note => (note ? ` [${note}]` : "")).join("")}`;
    const shown = (value: number | undefined, format: typeof formatCount): string =>
      value === undefined ? "?" : format(value);
    return row(shown(rows, formatCount), shown(bytes, formatBytes), formatDuration(ms), text);
  };
  const lines = parts.flatMap(part => {
    const depths = depthsOf(part);
    return [headingOf(part), ...part.steps.map(step => lineOf(step, depths.get(step.id) ?? 0))];
  });
  if (omittedParts > 0) lines.push(`Not shown: ${plural(omittedParts, "later stage")}.`);
  return [row("Rows", "Bytes", "Time", "Step"), ...lines].join("\n");
}
