// A store is a kind of file system that every process reaches for itself. The driver finds where it is and how to sign
// in, and tasks ask the driver for both. So all reach the same store, and executors need no credentials of their own.
import type { SessionConfig } from "#settings";
import type { FileSystem } from "../file-system.ts";

export interface Credentials {
  /** Each is masked wherever it might be shown. */
  secrets: Record<string, string | undefined>;
  expiresAtMs?: number;
}

/** `Target` is plain data, with no secret in it. */
export interface Access<Target = unknown> {
  target: Target;
  /** Gives fresh ones when the last are about to expire. */
  credentials(): Promise<Credentials>;
}

export type StoreConfig = Pick<SessionConfig, "settings" | "connection" | "conf">;

export interface Store<Target = unknown> {
  /** Runs on the driver, once for each root, such as `s3://bucket`. */
  find(root: string, config: StoreConfig): Promise<Access<Target>>;
  /** Runs in each process that uses the root. */
  connect(access: Access<Target>): Promise<FileSystem>;
}
