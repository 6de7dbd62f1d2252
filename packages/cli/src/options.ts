import { type Command, Option } from "commander";
import { HibanaError } from "#base";
import { knownSettings, parseSetting, passedVariables, type SettingTable } from "#settings";

/** Settings as the user wrote them, by key. */
export type Given = Record<string, string>;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function keyAndValue(pair: string): [string, string] {
  const [key, ...value] = pair.split("=");
  if (key && value.length) return [key, value.join("=")];
  throw new HibanaError(`--conf takes key=value, such as --conf spark.task.maxFailures=8, not "${key}".`);
}

/** Gives a command the table's flags and `--conf`. Returns a function that reads what they were given. */
function addSettings(command: Command, table: SettingTable): () => Given {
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

/** Flags of `spark-submit`, and the keys that they stand for. Most get a warning that says what to do in their place. */
const SPARK_FLAGS = {
  "--executor-memory": "spark.executor.memory",
  "--executor-cores": "spark.executor.cores",
  "--num-executors": "spark.executor.instances",
  "--total-executor-cores": "spark.cores.max",
  "--driver-memory": "spark.driver.memory",
  "--jars": "spark.jars",
};

/** As `addSettings`, for a command that starts an application. */
export function addSessionSettings(command: Command, table: SettingTable): () => Given {
  const read = addSettings(command, table);
  command.option("--env <name[=value]>", "Pass an environment variable to tasks. May be repeated.", collect);
  const fromSpark: Given = {};
  for (const [flag, key] of Object.entries(SPARK_FLAGS)) {
    command.addOption(new Option(`${flag} <value>`).hideHelp().argParser(value => (fromSpark[key] = value)));
  }
  return () => ({ ...read(), ...fromSpark, ...passedVariables(command.getOptionValue("env") ?? []) });
}
