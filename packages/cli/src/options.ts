import { type Command, Option } from "commander";
import { HibanaError, knownSettings, parseSetting, type SettingTable } from "#plan";

/** Settings as the user wrote them, by key. */
export type Given = Record<string, string>;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function keyAndValue(pair: string): [string, string] {
  const [key, ...value] = pair.split("=");
  if (key && value.length) return [key, value.join("=")];
  throw new HibanaError(`--conf takes key=value, such as --conf spark.task.maxFailures=8, not "${key}".`);
}

/** Gives a command the table's flags and `--conf`. Returns a function that reads what they were given. */
export function addSettings(command: Command, table: SettingTable): () => Given {
  const flags = Object.entries(table).flatMap(([key, setting]) => {
    if (!setting.flag) return [];
    const notes = [setting.default && `default: ${setting.default}`, setting.env && `env: ${setting.env}`].filter(
      Boolean,
    );
    const option = new Option(setting.flag, `${setting.description}${notes.length ? ` (${notes.join(", ")})` : ""}`);
    command.addOption(option);
    return { key, setting, option };
  });
  command.option("-c, --conf <key=value>", "Any setting. May be repeated.", collect);

  return () => {
    const given: Given = Object.fromEntries((command.getOptionValue("conf") ?? []).map(keyAndValue));
    for (const { key, setting, option } of flags) {
      const value = command.getOptionValue(option.attributeName());
      if (value === undefined) continue;
      given[key] = String(value);
      parseSetting(setting, given[key], option.long!);
    }
    return given;
  };
}

/** As `addSettings`, for a command that takes no key outside its table. */
export function addKnownSettings(command: Command, table: SettingTable): () => Given {
  const read = addSettings(command, table);
  return () => knownSettings(`hibana ${command.name()}`, table, read());
}
