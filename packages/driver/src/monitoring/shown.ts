// What a user's values look like once they leave the driver: short, and with no secret in them.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { PACKAGE_ROOT } from "#base";
import { asSubmitted, type ErrorReport, type SettingShown, type ShownValue, UNPACKED_ROOT_VARIABLE } from "#plan";
import { APPLICATION_SETTINGS, hideSecrets, type SecretMask, type SessionConfig, type Setting } from "#settings";

const MAX_VALUE_LENGTH = 200;
const MAX_SETTING_LENGTH = 2000;
/** Far past what is shown, so that `inspect` cuts no secret in two within that. */
const MAX_INSPECTED_LENGTH = 20_000;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Masks first, since the first half of a secret would not be recognised. */
export const shownText = (text: string, length: number, secrets: SecretMask): string =>
  clip(secrets.apply(text), length);

export function shownValue(value: unknown, secrets: SecretMask): ShownValue {
  if (Number.isFinite(value)) return value as number;
  const options = { breakLength: Infinity, compact: true, maxArrayLength: 10, maxStringLength: MAX_INSPECTED_LENGTH };
  return shownText(inspect(value, options), MAX_VALUE_LENGTH, secrets);
}

function isUsersLine(line: string): boolean {
  const engine = path.join(PACKAGE_ROOT, "dist");
  return !/^\s+at /.test(line) || ![engine, pathToFileURL(engine).href, "node:"].some(place => line.includes(place));
}

/** What the program threw in the driver, with only its own frames. */
export function shownThrown(thrown: unknown, length: number, secrets: SecretMask): ErrorReport {
  const shown = (text: unknown): string =>
    shownText(asSubmitted(String(text), process.env[UNPACKED_ROOT_VARIABLE]), length, secrets);
  if (!(thrown instanceof Error)) return { name: "Uncaught", message: shown(inspect(thrown)) };
  const { name, message, stack } = thrown;
  return {
    name: shown(name),
    message: shown(message),
    stack: stack && shown(stack.split("\n").filter(isUsersLine).join("\n")),
  };
}

export function shownSettings({ conf, masterUrl, name }: SessionConfig, secrets: SecretMask): SettingShown[] {
  const others = Object.entries<Setting>(APPLICATION_SETTINGS).flatMap(([key, setting]) => {
    const value = (setting.env && process.env[setting.env]) || setting.default;
    return value ? [[key, value]] : [];
  });
  const all = { ...Object.fromEntries(others), ...conf, "spark.master": masterUrl, "spark.app.name": name };
  return Object.entries(hideSecrets(all))
    .map(([key, value]) => ({
      key,
      value: shownText(value, MAX_SETTING_LENGTH, secrets),
      given: Object.hasOwn(conf, key),
    }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}
