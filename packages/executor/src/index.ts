export type * from "./contract.ts";
export { ExecutorDaemon } from "./daemon/daemon.ts";
export { LocalBackend } from "./local-backend.ts";
export { defaultMemoryBytes } from "./memory.ts";
