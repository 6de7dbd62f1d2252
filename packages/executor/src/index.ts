export type * from "./contract.ts";
export { LocalBackend } from "./local-backend.ts";
