// Loading this loads DuckDB, so it waits for the first query.
import {
  type Action,
  type Application,
  DriverFiles,
  fitToFolder,
  type Lineage,
  outputFormatOf,
  type QueryRecord,
  saveStaged,
} from "#driver";
import { Optimiser, PlanColumn } from "#duckdb";
import type { BatchLayout, DatabaseLoad, FileSink, LoadReport, PartReport, StagedPart } from "#plan";
import type { Output, PartsOutput, Query, RowShape } from "./contract.ts";
import { fileColumnsOf } from "./sources.ts";
import { distribute } from "./stages/distribute.ts";
import type { Flow } from "./stages/flow.ts";
import { QueryTrace } from "./stages/query-trace.ts";
import { Staging } from "./stages/staging.ts";

/** One run of a query. It has a record if it is measured. */
export interface QueryRun {
  action: Action;
  record?: QueryRecord;
}

async function planned(application: Application, query: Query, run?: QueryRun): Promise<[Staging, Flow]> {
  const staging = new Staging(application, await Optimiser.open(), run?.action);
  staging.trace = run?.record && new QueryTrace(run.record);
  const columns = query.fields.map(({ name }) => new PlanColumn(name));
  return [staging, await distribute(staging, query, columns)];
}

/** Runs all but the last stage of a query, and gives that one. */
export async function rowsOf(application: Application, run: QueryRun, query: Query, shape: RowShape): Promise<Lineage> {
  const [staging, flow] = await planned(application, query, run);
  return staging.finish(flow, { kind: "rows", columns: query.fields, shape }, "give rows");
}

/** As `rowsOf`, for `RowBatch`es. */
export async function batchesOf(
  application: Application,
  run: QueryRun,
  query: Query,
  layout: BatchLayout,
): Promise<Lineage> {
  const [staging, flow] = await planned(application, query, run);
  return staging.finish(flow, { kind: "batches", columns: query.fields, layout }, "give batches");
}

async function stageParts(
  application: Application,
  run: QueryRun,
  query: Query,
  sink: FileSink,
  partitionBy: string[],
): Promise<StagedPart[]> {
  const [staging, flow] = await planned(application, query, run);
  const columns = fileColumnsOf(query.fields);
  const lineage = staging.finish(flow, { kind: "files", sink, columns, partitionBy }, `write ${sink.format}`);
  return (await run.action.collect<PartReport>({ of: lineage, purpose: lineage.label })).flatMap(
    report => report.parts,
  );
}

export function writeParts(
  application: Application,
  run: QueryRun,
  query: Query,
  output: PartsOutput,
): Promise<StagedPart[]> {
  const { format, staging, maxRecordsPerFile, partitionBy } = output;
  const endWriting = DriverFiles.of(application).service.allowWriting(staging);
  return stageParts(application, run, query, { ...format, staging, maxRecordsPerFile }, partitionBy).finally(
    endWriting,
  );
}

export async function write(application: Application, run: QueryRun, query: Query, output: Output): Promise<void> {
  const { format } = outputFormatOf(`write.${output.format}`, output.format, output.options);
  const columns = fileColumnsOf(query.fields);
  const fitted = output.fitsTable ? format : await fitToFolder(application, format, { ...output, columns });
  await saveStaged(application, output, folder => {
    const sink = { ...fitted, staging: folder, maxRecordsPerFile: output.maxRecordsPerFile, printed: output.printed };
    return stageParts(application, run, query, sink, output.partitionBy);
  });
}

export async function load(
  application: Application,
  run: QueryRun,
  query: Query,
  into: DatabaseLoad,
): Promise<LoadReport[]> {
  const [staging, flow] = await planned(application, query, run);
  const lineage = staging.finish(flow, { kind: "database", load: into, width: query.fields.length }, "write jdbc");
  return run.action.collect<LoadReport>({ of: lineage, purpose: lineage.label });
}

export async function explain(application: Application, query: Query): Promise<string> {
  const [{ stages }, flow] = await planned(application, query);
  const all = [...stages, { steps: flow.facts.steps, partitions: flow.partitions, ending: "give rows" }];
  const lines = all.flatMap(({ steps, partitions, ending }, index) => [
    `Stage ${index + 1}, on ${partitions === 1 ? "one partition" : `${partitions} partitions`}`,
    ...[...steps, ending].map(step => step.replace(/^/gm, "  ")),
  ]);
  if (stages.length > 0) lines.push("A stage that reads little may run on fewer partitions, once its size is known.");
  return lines.join("\n");
}
