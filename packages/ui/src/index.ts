// The web UI. A driver's events are appended to an event log, and every page, live or past, is made from that log:
// `model` folds its batches into one state, `views` turns the state into the JSON of a page, `http` serves that, and
// ../web draws it. A `Source` says which applications there are: a master's, one local driver's, or a folder's.
export {
  DRIVER_LOG_FILE,
  readDriverOutput,
  readSavedApplication,
  type SavedApplication,
  STATE_FILE,
  STATE_VERSION,
} from "./application-folder.ts";
export { EVENT_LOG_SUFFIX, EventLogReader, EventLogWriter } from "./event-log.ts";
export { History } from "./history.ts";
export { serveUi } from "./http/server.ts";
export { LocalMonitor } from "./local.ts";
export { Metrics } from "./metrics.ts";
export type { Source } from "./source.ts";
