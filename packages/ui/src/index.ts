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
