import type { Measure } from "../../src/views/shapes.ts";
import { formatBytes, formatCount, formatDuration } from "../format.ts";

export const MEASURE_LABELS: Record<Measure, { title: string; format(value: number): string }> = {
  durationMs: { title: "Duration", format: formatDuration },
  runMs: { title: "Run time", format: formatDuration },
  records: { title: "Records out", format: formatCount },
  inputBytes: { title: "Input", format: formatBytes },
  shuffleReadBytes: { title: "Shuffle read", format: formatBytes },
  outputBytes: { title: "Output", format: formatBytes },
  spilledBytes: { title: "Spilled", format: formatBytes },
};

export const BYTE_MEASURES: Measure[] = ["inputBytes", "shuffleReadBytes", "outputBytes", "spilledBytes"];

/** An accumulator's value: whole numbers get separators, and nothing is rounded. */
export const formatValue = (value: number | string | null | undefined): string =>
  Number.isSafeInteger(value) ? formatCount(value as number) : String(value ?? "–");
