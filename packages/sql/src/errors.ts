import { callSite } from "#closures";
import type { QueryCall } from "#plan";
import type { Remark } from "#schema";

export function knownCallSite(): string | undefined {
  const site = callSite();
  return site === "<unknown>" ? undefined : site;
}

/** A call of a DataFrame's method. Its mistakes show only at an action, which may be far away. */
export class CallSite implements Remark {
  readonly call: QueryCall;
  readonly text: string;

  constructor(method: string) {
    const site = knownCallSite();
    this.call = { method, callSite: site };
    this.text = site ? `\nIn ${method}, at ${site}.` : `\nIn ${method}.`;
  }
}
