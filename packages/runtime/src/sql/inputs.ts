import { parentPartitions, type Split, type SqlColumn, type SqlInput } from "#plan";
import type { Place } from "../parts.ts";
import { fileTask } from "../sources.ts";
import type { SqlContext } from "./context.ts";
import { readPieces } from "./pieces.ts";

/** Kinds whose values are objects, which the code upstream might change before a batch of them is stored. */
const MUTABLE_KINDS = ["array", "map", "struct", "binary", "date", "timestamp", "timestamp_ntz", "interval"];

async function readRecords(context: SqlContext, name: string, columns: SqlColumn[], parents: Place[]): Promise<string> {
  const writer = await context.duckdb.TableWriter.create(context.connection, name, columns);
  context.defer(() => writer.discard());
  const keeps = columns.some(({ type }) => MUTABLE_KINDS.includes(type.kind));
  for (const parent of parents) {
    await context.push(parent, { form: { takes: "records", keeps }, key: "table", target: writer });
  }
  writer.finish();
  return name;
}

/** The SQL text of the table that the node's dependency at `index` gives. */
export async function openInput(context: SqlContext, input: SqlInput, index: number): Promise<string> {
  const { task, place } = context;
  const dependency = place.node.dependencies[index];
  const node = task.stage.node(dependency.parent);
  const parents = parentPartitions(place.node, dependency, place.partition).map(partition => ({
    node,
    partition,
    depth: 0,
  }));
  const name = `input_${index}`;
  switch (input.kind) {
    case "records":
      return readRecords(context, name, input.columns, parents);
    case "pieces":
      return (await readPieces(context, name, parents)) ?? input.empty;
    case "range": {
      const { start, step, count } = task.split(node, parents[0].partition) as Split & { kind: "range" };
      return `range(${start}, ${BigInt(start) + BigInt(step) * BigInt(count)}, ${step})`;
    }
    case "files": {
      const { split } = task.split(node, parents[0].partition) as Split & { kind: "files" };
      if (split.ranges.length === 0) return input.empty;
      const table = await context.duckdb.openTable(
        input.source,
        split,
        input.positions,
        fileTask(task, context.scope),
        context.connection,
      );
      context.defer(table.close);
      return table.sql;
    }
  }
}
