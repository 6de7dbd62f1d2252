import type { ErrorReport, QueryEvent, QueryPart, QueryStep } from "#plan";
import { hideInSql, type SecretMask } from "#settings";
import type { QueryRecord } from "./query-log.ts";
import { shownText } from "./shown.ts";

const MAX_TEXT_LENGTH = 20_000;
const MAX_LABEL_LENGTH = 500;

const toHundredths = (ms: number): number => Math.round(ms * 100) / 100;

/** What has happened to queries since the last batch, as events with no secret in them. */
export class QueryEvents {
  readonly #secrets: SecretMask;
  readonly #changed = new Map<QueryRecord, Set<QueryPart>>();

  constructor(secrets: SecretMask) {
    this.#secrets = secrets;
  }

  started({ id, labels: { label, callSite, description, calls } }: QueryRecord): QueryEvent {
    let room = MAX_TEXT_LENGTH;
    // The last statement is the one that ran, so the earlier ones give way to it.
    const shown = calls.toReversed().map(call => {
      const text = call.text && this.#shown(call.text, Math.max(room, MAX_LABEL_LENGTH));
      room -= text?.length ?? 0;
      return { ...call, text };
    });
    const labels = { label, callSite, description: description && this.#shown(description, MAX_LABEL_LENGTH) };
    return { type: "query-started", query: id, ...labels, calls: shown.reverse() };
  }

  note(query: QueryRecord, part?: QueryPart): void {
    const parts = this.#changed.get(query) ?? new Set();
    this.#changed.set(query, part ? parts.add(part) : parts);
  }

  takeChanges(shownError: (error: ErrorReport) => ErrorReport): QueryEvent[] {
    const events = Array.from(this.#changed, ([{ id, progress }, changed]): QueryEvent => {
      const parts = Array.from(changed, part => ({
        ...part,
        title: this.#shown(part.title, MAX_LABEL_LENGTH),
        steps: part.steps.map(step => this.#shownStep(step)),
      }));
      const error =
        progress.error &&
        shownError({ ...progress.error, message: this.#shown(progress.error.message, MAX_TEXT_LENGTH) });
      return { type: "query-changed", query: id, ...progress, error, parts };
    });
    this.#changed.clear();
    return events;
  }

  #shownStep(step: QueryStep): QueryStep {
    const label = this.#shown(step.label, MAX_LABEL_LENGTH);
    return { ...step, label, ms: toHundredths(step.ms), longestMs: toHundredths(step.longestMs) };
  }

  /** Reads far past what is shown, so that no secret is cut in two within that. */
  #shown(text: string, length: number): string {
    return shownText(hideInSql(text.slice(0, length + MAX_TEXT_LENGTH)), length, this.#secrets);
  }
}
