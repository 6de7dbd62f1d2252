import { loadQueryFiles } from "#formats";
import { parentPartitions, type Split, type SqlInput } from "#plan";
import { fileTask } from "../sources.ts";
import { streamBatches } from "./batches.ts";
import type { SqlContext } from "./context.ts";
import { readPieces } from "./pieces.ts";
import { streamRecords } from "./records.ts";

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
    case "records": {
      const records = await (input.isBatches ? streamBatches : streamRecords)(context, input, parents);
      if (input.isReadOnce) return records;
      await context.connection.run(`CREATE TEMP TABLE ${name} AS FROM ${records}`);
      return name;
    }
    case "pieces":
      return (await readPieces(context, name, parents)) ?? input.empty;
    case "range": {
      const { start, step, count } = task.split(node, parents[0].partition) as Split & { kind: "range" };
      context.rangeRows[index] = count;
      return `range(${start}, ${BigInt(start) + BigInt(step) * BigInt(count)}, ${step})`;
    }
    case "database": {
      const { start, count } = task.split(node, parents[0].partition) as Split & { kind: "range" };
      const { streamDatabase } = await import("./databases.ts");
      return streamDatabase(context, input.read, input.read.queries.slice(start, start + count));
    }
    case "files": {
      const { split } = task.split(node, parents[0].partition) as Split & { kind: "files" };
      if (split.ranges.length === 0) return input.empty;
      const table = await (await loadQueryFiles()).openTable(
        input.source,
        split,
        input.positions,
        fileTask(task, context.scope),
        context.connection,
        thrown => void (task.upstreamError ??= { thrown }),
      );
      context.defer(table.close);
      if (table.causeOf) context.suspects.push(table.causeOf);
      return table.sql;
    }
  }
}
