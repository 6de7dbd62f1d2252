import type { SinkPlan } from "#compiler";
import type { Appender, FlatRows, RecordEncoder } from "#records";

type EncodingPlan = SinkPlan & { kind: "encode" };

/** Loops are kept by their sink's plan, so equal plans are one object. */
const plans = new WeakMap<Appender, Map<string, EncodingPlan>>();

/** How many of a shuffle's encoders have a say in which shape its loop is compiled for. */
const VOTERS = 15;

/** For the shape that most of the encoders have come to. */
export function encodingPlan(
  by: EncodingPlan["by"],
  encoders: (RecordEncoder | undefined)[],
): EncodingPlan | undefined {
  const votes = new Map<Appender, number>();
  let appender: Appender | undefined;
  for (let index = 0, voters = 0; index < encoders.length && voters < VOTERS; index++) {
    const own = encoders[index]?.appender;
    if (!own || own.shape.kind === "none") continue;
    voters++;
    votes.set(own, (votes.get(own) ?? 0) + 1);
    if (!appender || votes.get(own)! > votes.get(appender)!) appender = own;
  }
  return appender && planFor(by, appender);
}

function planFor(by: EncodingPlan["by"], appender: Appender): EncodingPlan | undefined {
  if (!plans.has(appender)) plans.set(appender, new Map());
  const known = plans.get(appender)!;
  if (!known.has(by)) known.set(by, { kind: "encode", by, appender });
  return known.get(by);
}

export const COUNT_PLAN: SinkPlan = { kind: "count" };
export const ARRAY_PLAN: SinkPlan = { kind: "array" };

export function flatPlan(rows: FlatRows): SinkPlan | undefined {
  if (rows.state === "ordinary") rows.state = "wanted";
  return rows.appender ? planFor("flat", rows.appender) : ARRAY_PLAN;
}
