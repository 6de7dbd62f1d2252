// Delta Lake's protocol: https://github.com/delta-io/delta/blob/master/PROTOCOL.md. DuckDB is loaded on first use.

export {
  type AddFile,
  bytesOf,
  fileKey,
  liveRowsOf,
  pathOfUri,
  type ScannedFile,
  uriOfPath,
} from "./actions.ts";
export { type DefinitionChange, DeltaDefinition } from "./definition.ts";
export { readDeletionVector } from "./deletion-vectors.ts";
export { evolvedFields } from "./evolution.ts";
export { featuresOf } from "./features.ts";
export { deltaHistory, versionAtTime } from "./history.ts";
export { DeltaLog } from "./log.ts";
export { CONSTRAINT_PREFIX, checkedProperties, LASTING_PROPERTY } from "./properties.ts";
export { COLUMN_ID, declaredTypeOf, fieldsAtAnyDepth, mapFields, SIZED_TYPE } from "./schema.ts";
export type { FileChoice } from "./skipping.ts";
export type { DeltaSnapshot } from "./snapshot.ts";
export { statisticsOf } from "./statistics.ts";
export { type DeltaCommit, DeltaConflictError, DeltaTransaction } from "./transaction.ts";
export { DELTA_STAGING_PREFIX, findGarbage, pathsOfFile, RETENTION_CHECK } from "./vacuum.ts";
