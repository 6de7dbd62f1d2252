import type { OutputLine } from "../application-folder.ts";
import type { ApplicationView, LogsView } from "./shapes.ts";
import type { Subject } from "./subject.ts";

const LAST_WORDS_LINES = 20;

export function logsView({ head, state }: Subject, output: OutputLine[] | undefined): LogsView {
  return {
    ...head,
    lines: state.log,
    forgottenLines: state.forgottenLines,
    driverOutput: output?.map(({ text }) => `${text}\n`).join(""),
    driverLineOffsets: output?.map(({ offset }) => offset),
  };
}

/** The best that is known of why an application failed. */
export function failureOf({ head, state }: Subject, output: OutputLine[] | undefined): ApplicationView["failure"] {
  if (state.error) return { error: state.error };
  if (head.application.reason) return {};
  const lastWords = output?.slice(-LAST_WORDS_LINES).map(({ text }) => text);
  const last = Object.values(state.jobs).at(-1);
  return { ...(last?.status === "failed" && { job: last.id, error: last.error }), output: lastWords?.join("\n") };
}
