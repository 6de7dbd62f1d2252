import { type Logger, pino } from "pino";
import type { DaemonSettings } from "#settings";

/** Readable on a terminal, and a line of JSON for each entry anywhere else. */
export async function createLogger(name: string, settings: DaemonSettings): Promise<Logger> {
  const options = { name, level: settings["hibana.log.level"] };
  if (!process.stdout.isTTY) return pino(options, pino.destination({ sync: true }));
  const { build } = await import("pino-pretty");
  return pino(options, build({ sync: true, singleLine: true, ignore: "pid,hostname", translateTime: "SYS:HH:MM:ss" }));
}
