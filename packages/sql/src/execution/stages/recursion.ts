// A recursive query runs a level at a time. Each level is a query of its own, planned from the measured size of the one
// before, and its rows stay on the executors. The result is the union of the levels.
import { factsOf, PlanColumn, type PlanTree } from "#duckdb";
import { sparkError } from "#schema";
import type { Query } from "../contract.ts";
import { type Origin, SourceTable } from "../sources.ts";
import { Flow, type KeptRows } from "./flow.ts";
import { wideBytesOf } from "./sizing.ts";
import type { Staging } from "./staging.ts";

type Recursive = Extract<Origin, { kind: "recursive" }>;
type Level = Extract<Origin, { kind: "level" }>;
type Plan = (query: Query, columns: PlanColumn[]) => Promise<Flow>;

/** The levels that an action has started, by its table of shared rows, which all its parts have in common. */
const started = new WeakMap<Staging["shared"], Map<Recursive, Promise<Level>[]>>();

function levelsOf({ shared }: Staging, origin: Recursive): Promise<Level>[] {
  const all = started.get(shared) ?? new Map();
  started.set(shared, all);
  if (!all.has(origin)) all.set(origin, []);
  return all.get(origin);
}

export const readLevel = (staging: Staging, kept: KeptRows, columns: PlanColumn[]): Flow =>
  staging.read(kept).renamed(kept.facts.columns, columns);

/** The scans whose rows reach a node one for one, so that a limit on it is a limit on each of them. */
export function scansBelow(node: PlanTree): PlanTree[] {
  if (node.kind === "union") return node.inputs.flatMap(input => scansBelow(input.node));
  if (node.kind === "project" && !node.items.some(item => factsOf(item.expression).explodes))
    return scansBelow(node.input);
  return node.kind === "scan" ? [node] : [];
}

async function compute(staging: Staging, origin: Recursive, plan: Plan, index: number, before?: Level): Promise<Level> {
  const { query, recursion } = origin;
  const columns = query.fields.map(({ name }) => new PlanColumn(name));
  const own = before ? await recursion.next(new SourceTable(query.fields, before), index) : query;
  const flow = await plan(own, columns);
  const kept = await staging.exchange(flow, { kind: "keep" });
  const size = await staging.measure(kept);
  // With no action there are no sizes, and one step shows how all of them run.
  return { kind: "level", kept, rows: size?.rows ?? (before ? 0 : 1) };
}

/** With `wanted`, it stops once it has that many rows, so a LIMIT ends a recursion that has no end of its own. */
export async function recursive(
  staging: Staging,
  origin: Recursive,
  columns: PlanColumn[],
  plan: Plan,
  wanted?: number,
): Promise<Flow> {
  const { settings } = staging.application;
  const { name, isUnlimited, maxLevel = settings["spark.sql.cteRecursionLevelLimit"] } = origin.recursion;
  const maxRows = isUnlimited || wanted !== undefined ? -1 : settings["spark.sql.cteRecursionRowLimit"];
  const levels = levelsOf(staging, origin);
  const flows: Flow[] = [];
  let level: Level | undefined;
  for (let index = 0, rows = 0; !level || (level.rows > 0 && rows < (wanted ?? Infinity)); index++) {
    if (maxLevel >= 0 && index > maxLevel) {
      throw sparkError(
        "RECURSION_LEVEL_LIMIT_EXCEEDED",
        `The recursive table \`${name}\` has not ended after ${maxLevel} levels. If its data has no cycle, raise ` +
          "spark.sql.cteRecursionLevelLimit, or write MAX RECURSION LEVEL n before its AS.",
      );
    }
    level = await (levels[index] ??= compute(staging, origin, plan, index, level));
    rows += level.rows;
    if (maxRows >= 0 && rows > maxRows) {
      throw sparkError(
        "RECURSION_ROW_LIMIT_EXCEEDED",
        `The recursive table \`${name}\` has more than ${maxRows} rows. If its data has no cycle, raise ` +
          "spark.sql.cteRecursionRowLimit, or read it with LIMIT ALL.",
      );
    }
    if (level.rows > 0 || index === 0) flows.push(readLevel(staging, level.kept, columns));
  }
  return new Flow(
    flows.flatMap(flow => flow.branches),
    {
      columns,
      steps: [`read every level of ${name}`],
      isRepeatable: true,
      wideBytes: wideBytesOf(...flows.map(flow => flow.facts)),
    },
  );
}
