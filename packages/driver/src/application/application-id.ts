import { APPLICATION_ID_VARIABLE } from "#plan";
import type { Master } from "#settings";

export interface HeldId {
  id: string;
  /** To be called once the application has left its executors. */
  release(): void;
}

/**
 * A driver that the cluster started is told its id. Executors keep one link for each id, so only one session at a time
 * may have it: meanwhile it is out of the environment, and other sessions and child processes make their own.
 */
export function holdApplicationId({ kind }: Master): HeldId {
  const given = process.env[APPLICATION_ID_VARIABLE];
  if (given) {
    delete process.env[APPLICATION_ID_VARIABLE];
    return { id: given, release: () => void (process.env[APPLICATION_ID_VARIABLE] = given) };
  }
  const time = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  return {
    id: `${kind === "local" ? "local" : "app"}-${time}-${Math.random().toString(36).slice(2, 8)}`,
    release() {},
  };
}
