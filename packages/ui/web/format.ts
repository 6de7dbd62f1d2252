export { formatBytes, formatCount, formatDuration, plural } from "../../base/src/figures.ts";

export const NO_ANSWER = "The server does not answer.";

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

export const formatClock = (timeMs: number): string => CLOCK.format(timeMs);

/** With the date, unless it is today. */
export function formatTime(timeMs: number): string {
  const date = new Date(timeMs);
  if (date.toDateString() === new Date().toDateString()) return formatClock(timeMs);
  return `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${formatClock(timeMs)}`;
}

export const applicationPath = (id: string): string => `/applications/${encodeURIComponent(id)}`;
