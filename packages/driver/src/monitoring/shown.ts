// What a user's values look like once they leave the driver: short, and with no secret in them.
import { inspect } from "node:util";
import {
  APPLICATION_SETTINGS,
  hideSecrets,
  type SessionConfig,
  type Setting,
  type SettingShown,
  type ShownValue,
} from "#plan";

const MAX_VALUE_LENGTH = 200;
const MAX_SETTING_LENGTH = 2000;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export function shownValue(value: unknown): ShownValue {
  if (Number.isFinite(value)) return value as number;
  const options = { breakLength: Infinity, compact: true, maxArrayLength: 10, maxStringLength: MAX_VALUE_LENGTH };
  return clip(inspect(value, options), MAX_VALUE_LENGTH);
}

export function shownSettings({ conf, masterUrl, name }: SessionConfig): SettingShown[] {
  const others = Object.entries<Setting>(APPLICATION_SETTINGS).flatMap(([key, setting]) => {
    const value = (setting.env && process.env[setting.env]) || setting.default;
    return value ? [[key, value]] : [];
  });
  const all = { ...Object.fromEntries(others), ...conf, "spark.master": masterUrl, "spark.app.name": name };
  return Object.entries(hideSecrets(all))
    .map(([key, value]) => ({ key, value: clip(value, MAX_SETTING_LENGTH), given: Object.hasOwn(conf, key) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}
