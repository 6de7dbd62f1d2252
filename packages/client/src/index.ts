export type { ApplicationSummary, ClusterSummary, ExecutorSummary } from "#plan";
export type { Abortable, ClusterApplication, LogOptions } from "./application.ts";
export { type ConnectOptions, HibanaClient } from "./client.ts";
export type { SubmitOptions } from "./submit.ts";
