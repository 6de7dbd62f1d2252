import { callSite } from "#closures";
import type { Remark } from "#schema";

/** A call of a DataFrame's method. Its mistakes show only at an action, which may be far away. */
export class CallSite implements Remark {
  readonly text: string;

  constructor(method: string) {
    const site = callSite();
    this.text = site === "<unknown>" ? `\nIn ${method}.` : `\nIn ${method}, at ${site}.`;
  }
}
