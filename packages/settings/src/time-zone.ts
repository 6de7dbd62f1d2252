import fs from "node:fs";
import { HibanaError } from "#base";
import type { Settings } from "./table.ts";
import { timeZone } from "./values.ts";

/** The zone to which a `TZ` such as `:/etc/localtime` leads. */
function zoneOfFile(variable: string): string | undefined {
  const file = variable.replace(/^:/, "");
  const name = fs.existsSync(file) ? /zoneinfo[^/]*\/(?:posix\/)?(.+)/.exec(fs.realpathSync(file))?.[1] : undefined;
  return name && timeZone.parse(name);
}

/** A zone with the offsets that a `Date` has here, for a `TZ` that gives no name, such as `JST-9`. */
function zoneOfClock(): string | undefined {
  const year = new Date().getFullYear();
  const dates = [0, 6].map(month => new Date(year, month, 15));
  const [winter, summer] = dates.map(date => -date.getTimezoneOffset());
  if (winter === summer && winter % 60 === 0) return timeZone.parse(`${winter < 0 ? "" : "+"}${winter / 60}`);
  const clockIn = (zone?: string): string => dates.map(date => date.toLocaleString("en-US", { timeZone: zone })).join();
  return Intl.supportedValuesOf("timeZone").find(zone => clockIn(zone) === clockIn());
}

/** The name of the zone in which a session reads and shows timestamps. */
export function sessionTimeZone(settings: Pick<Settings, "spark.sql.session.timeZone">): string {
  const named =
    settings["spark.sql.session.timeZone"] ?? timeZone.parse(Intl.DateTimeFormat().resolvedOptions().timeZone ?? "");
  const zone = named ?? zoneOfFile(process.env.TZ ?? "/etc/localtime") ?? zoneOfClock();
  if (zone) return zone;
  throw new HibanaError(
    `TZ=${process.env.TZ} names no known time zone. Set TZ or spark.sql.session.timeZone to one such as Europe/Lisbon.`,
  );
}
