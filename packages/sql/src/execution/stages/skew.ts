// A key that holds many of a join's rows would leave them all to one task. So a task that shuffles the probing side sends
// a bucket that is far larger than its others to a *lane*, which few other tasks share. Each lane is then joined with the
// whole of that bucket of the other side. What overflows depends on a task's rows alone, and even keys pay nothing.
import type { Overflow } from "#plan";
import { Flow, type FlowFacts, type Input } from "./flow.ts";
import { sliced } from "./lineages.ts";
import { type Exchange, piecesInput, type Staging } from "./staging.ts";

/** Wide rows are left out, since a task may not be able to hold several of their buckets. */
export function overflowFor(staging: Staging, probe: Flow, buckets: number, other: FlowFacts): Overflow | undefined {
  const lanes = Math.min(probe.partitions, Math.max(buckets, staging.cores));
  return lanes > 1 && buckets > 1 && !other.wideBytes ? { lanes, leastBytes: staging.smallBytes } : undefined;
}

/** Some neighbouring partitions of an exchange's shuffle, as rows that are in no particular place. */
function part({ input, values, facts }: Exchange, start: number, end: number, bytes: number, tasks: number): Flow {
  const { lineage } = input.from as Input["from"] & { kind: "lineage" };
  const pieces = piecesInput(sliced(lineage, start, end, lineage.label), end - start, input.empty, bytes);
  return Flow.reading(pieces, values, tasks, { ...facts, hashing: undefined });
}

/** Neighbouring lanes that hold the same buckets. */
interface Run {
  start: number;
  end: number;
  buckets: number[];
  bytes: number;
}

async function runsOf(staging: Staging, probing: Exchange): Promise<Run[]> {
  const overflowed = ((await staging.sizesOf(probing)) ?? []).flatMap(size => size.overflowed ?? []);
  const runs: Run[] = [];
  for (const lane of new Set(overflowed.map(each => each.lane).sort((a, b) => a - b))) {
    const own = overflowed.filter(each => each.lane === lane);
    const buckets = [...new Set(own.flatMap(each => each.buckets))].sort((a, b) => a - b);
    if (runs.at(-1)?.end !== lane || `${runs.at(-1)!.buckets}` !== `${buckets}`)
      runs.push({ start: lane, end: lane, buckets, bytes: 0 });
    runs.at(-1)!.end++;
    runs.at(-1)!.bytes += own.reduce((sum, each) => sum + each.bytes, 0);
  }
  return runs;
}

/** Pairs of what has overflowed from a measured exchange, and all that it can match. The exchange's size loses it. */
export async function takeOverflow(staging: Staging, probing: Exchange, built: Exchange): Promise<[Flow, Flow][]> {
  const first = probing.buckets + 1;
  return (await runsOf(staging, probing)).map(({ start, end, buckets, bytes }) => {
    probing.input.bytes -= bytes;
    const rows = part(probing, first + start, first + end, bytes, Math.min(end - start, staging.partitionsFor(bytes)));
    const matches = buckets.map(bucket => part(built, bucket, bucket + 1, built.input.bytes / built.buckets, 1));
    const branches = matches.flatMap(flow => flow.branches);
    return [rows, new Flow(branches, matches[0].facts).whole()];
  });
}
