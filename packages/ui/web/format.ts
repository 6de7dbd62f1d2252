export { formatBytes, formatCount, formatDuration, plural } from "../../base/src/figures.ts";

export const formatClock = (timeMs: number): string => new Date(timeMs).toLocaleTimeString([], { hourCycle: "h23" });

/** With the date, unless it is today. */
export function formatTime(timeMs: number): string {
  const date = new Date(timeMs);
  if (date.toDateString() === new Date().toDateString()) return formatClock(timeMs);
  return `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${formatClock(timeMs)}`;
}

export const applicationPath = (id: string): string => `/applications/${encodeURIComponent(id)}`;
