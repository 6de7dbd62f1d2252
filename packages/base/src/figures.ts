// Numbers as people read them. The browser's pages use these too, so this file imports nothing.

/** Such as "12,345". `toLocaleString` would load the locale's data, which takes longer than a small job. */
export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");

const toFigures = (value: number): string => String(Number(value.toFixed(value < 10 ? 1 : 0)));

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${toFigures(ms)} ms`;
  if (ms < 59_500) return `${toFigures(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export function formatBytes(bytes: number): string {
  const power = BYTE_UNITS.findLastIndex((_, index) => index === 0 || bytes >= 1024 ** index);
  return `${toFigures(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
