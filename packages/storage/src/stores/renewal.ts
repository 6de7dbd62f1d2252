import type { Credentials } from "./store.ts";

const RENEW_BEFORE_MS = 120_000;

/** Keeps credentials until they are about to expire. Calls that come at once share one request. */
export function keptFresh(fetch: () => Promise<Credentials>): () => Promise<Credentials> {
  let kept: Credentials | undefined;
  let fetching: Promise<Credentials> | undefined;
  return async () => {
    if (kept && Date.now() < (kept.expiresAtMs ?? Infinity) - RENEW_BEFORE_MS) return kept;
    fetching ??= fetch().finally(() => (fetching = undefined));
    return (kept = await fetching);
  };
}
