export type * from "./contract.ts";
export { LocalBackend } from "./local-backend.ts";
export { ExecutorDaemon } from "./daemon/daemon.ts";
export { defaultMemoryBytes } from "./memory.ts";
