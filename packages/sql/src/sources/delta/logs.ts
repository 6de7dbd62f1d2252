// Finds a table's log, and the version of it that a query is to see.

import { AsyncLocalStorage } from "node:async_hooks";
import { remembered } from "#base";
import { badArgument, DriverFiles, locate, pathText } from "#driver";
import { TIMESTAMP } from "#schema";
import { DeltaLog, type DeltaSnapshot, type DeltaTransaction, versionAtTime } from "#tables";
import { call } from "../../model/expression.ts";
import { select, type TimeTravel } from "../../model/relation.ts";
import type { SourceHost } from "../contract.ts";
import { collect } from "../contract.ts";
import { integerOption } from "../options.ts";

/** Each holds a checkpoint in memory. */
const MAX_KEPT_LOGS = 32;

const logs = new WeakMap<DriverFiles, Map<string, DeltaLog>>();

export async function logAt(host: SourceHost, path: string | URL): Promise<DeltaLog> {
  const root = locate(pathText("A Delta table", path), process.cwd());
  const driverFiles = DriverFiles.of(host.context.application);
  const files = await driverFiles.fileSystemOf(root);
  const kept = remembered(logs, driverFiles, () => new Map());
  const log = kept.get(root) ?? new DeltaLog(files, root);
  kept.delete(root);
  kept.set(root, log);
  if (kept.size > MAX_KEPT_LOGS) kept.delete(kept.keys().next().value!);
  return log;
}

/** The change that is being made. What its queries read of its own table is a part of it. */
export const currentTransaction: AsyncLocalStorage<DeltaTransaction> = new AsyncLocalStorage();

const seenByAction = new WeakMap<object, Map<string, Promise<DeltaSnapshot>>>();

/** The latest version, which is then the same for all the scans of an action, or of a transaction. */
export const snapshotFor = (action: object, log: DeltaLog): Promise<DeltaSnapshot> =>
  remembered(
    remembered(seenByAction, action, () => new Map()),
    log.root,
    () => log.latest(),
  );

/** With `mayBeLater`, a time after the last commit means the latest version. */
export async function snapshotAsOf(
  host: SourceHost,
  log: DeltaLog,
  asOf: TimeTravel,
  mayBeLater = false,
): Promise<DeltaSnapshot> {
  if ("version" in asOf) return log.at(integerOption("A table's version", asOf.version, 0));
  const time = call("unix_millis", { kind: "cast", value: asOf.timestamp, type: TIMESTAMP });
  const [[timeMs]] = await collect(host, "find a version", select({ kind: "one-row" }, [time]));
  if (timeMs === null) throw badArgument("A table's timestamp", "a time", null);
  return log.at(await versionAtTime(log, Number(timeMs), mayBeLater));
}
