export * from "./daemons.ts";
export * from "./master-url.ts";
export * from "./secrets.ts";
export * from "./session.ts";
export { FIXED_VALUES } from "./spark-keys.ts";
export * from "./submission.ts";
export * from "./table.ts";
export * from "./time-zone.ts";
export { formatSize, type ValueType } from "./values.ts";
