export * from "./settings/daemons.ts";
export * from "./settings/master-url.ts";
export * from "./settings/secrets.ts";
export * from "./settings/session.ts";
export * from "./settings/submission.ts";
export * from "./settings/table.ts";
export { formatSize, type ValueType } from "./settings/values.ts";
