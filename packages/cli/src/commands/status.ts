import type { Command } from "commander";
import type { ApplicationSummary, ExecutorSummary } from "#plan";
import { formatSize } from "#settings";
import { connect } from "../connect.ts";
import type { Given } from "../options.ts";

type Columns<Row> = Record<string, (row: Row) => string | number | undefined>;

const EXECUTOR_COLUMNS: Columns<ExecutorSummary> = {
  EXECUTOR: ({ id }) => id,
  STATE: ({ state }) => state,
  ADDRESS: ({ address }) => address,
  "CORES IN USE": ({ coresInUse, cores }) => `${coresInUse} of ${cores}`,
  MEMORY: ({ memoryBytes }) => formatSize(memoryBytes),
  CACHED: ({ cachedBytes }) => formatSize(cachedBytes),
  "": ({ reason }) => reason,
};

const APPLICATION_COLUMNS: Columns<ApplicationSummary> = {
  APPLICATION: ({ id }) => id,
  NAME: ({ name }) => name,
  STATE: ({ state, exitCode }) => (exitCode ? `${state} (exit ${exitCode})` : state),
  DRIVER: ({ deployMode, executor }) => executor ?? deployMode,
  CORES: ({ coresInUse }) => coresInUse,
  SUBMITTED: ({ submittedMs }) => `${new Date(submittedMs).toISOString().slice(0, 19)}Z`,
  TIME: ({ submittedMs, endedMs = Date.now() }) => `${Math.max(0, Math.round((endedMs - submittedMs) / 1000))} s`,
  "": ({ reason }) => reason,
};

function table<Row>(columns: Columns<Row>, rows: Row[], ifEmpty: string): string {
  if (!rows.length) return ifEmpty;
  // A name is the user's text, and must not be able to steer the terminal.
  const cellsOf = (row: Row): string[] =>
    Object.values(columns).map(cell => String(cell(row) ?? "").replace(/\p{Cc}/gu, "\ufffd"));
  const lines = [Object.keys(columns), ...rows.map(cellsOf)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map(cells => cells[column].length)));
  const lineOf = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(widths[column])).join("  ");
  return lines.map(cells => lineOf(cells).trimEnd()).join("\n");
}

export async function run(given: Given, command: Command): Promise<void> {
  const client = await connect(given);
  const [id] = command.args;
  const summary = id ? await client.application(id).status() : await client.status();
  if (command.opts().json) return console.log(JSON.stringify(summary, null, 2));
  if ("id" in summary) return console.log(table(APPLICATION_COLUMNS, [summary], ""));
  console.log(table(EXECUTOR_COLUMNS, summary.executors, "No executors. Start one with `hibana executor`."));
  console.log(`\n${table(APPLICATION_COLUMNS, summary.applications, "No applications.")}`);
}
