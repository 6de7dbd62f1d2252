import { expect, test } from "vitest";
import * as settings from "../src/index.ts";

const code = (text?: string) => (text ? `\`${text}\`` : "");

function section(title: string, introduction: string, table: settings.SettingTable) {
  const rows = Object.entries(table).map(([key, setting]) => {
    const ways = [setting.flag?.split(" ")[0], setting.env].filter(Boolean).map(code).join(", ");
    const description = setting.description.replace(/--[a-z-]+|local\[.\]|hibana:\/\/[\w:]+|~\/\.hibana/g, code);
    const takes = setting.type.expected.replace(/^some text$/, "text");
    return `| ${code(key)} | ${ways} | ${code(setting.default)} | ${description} | ${takes} |`;
  });
  const header = ["| Key | Flag, variable | Default | Meaning | Takes |", "| --- | --- | --- | --- | --- |"];
  return [`## ${title}`, "", introduction, "", ...header, ...rows, ""].join("\n");
}

const page = () => `# Settings

<!-- Generated from packages/settings/src by \`npm run docs:settings\`. -->

\`\`\`sh
hibana submit --conf spark.sql.shuffle.partitions=64 job.ts
\`\`\`

A value comes from the first of these that gives one: the session's builder (\`.config(key, value)\`), a flag,
\`--conf key=value\`, an environment variable, the default. Every value is checked at the start.

- Sizes take \`k\`, \`m\`, \`g\` or \`t\`, which are powers of 1024. A bare number is MiB for memory, as in Spark, and otherwise bytes.
- Times take \`ms\`, \`s\`, \`min\`, \`h\` or \`d\`. A bare number is seconds for a key that ends in "timeout", and otherwise milliseconds.
- A misspelt key is an error that suggests the right one. Keys outside \`spark.\` and \`hibana.\` are your own.
- Spark's tuning keys that hibana lacks, such as \`spark.sql.adaptive.enabled\` or \`spark.executor.cores\`, get a warning
  that they have no effect. Keys that would change a result, such as \`spark.sql.ansi.enabled\` or \`spark.sql.caseSensitive\`,
  accept only Spark 4.1's default, unless they are listed below. Any other \`spark.sql.*\` or \`spark.hadoop.*\` key is an error.
- \`spark.sql.*\` keys can change while a session runs, with \`spark.conf.set\` or SQL's \`SET\`, under the same rules. So can
  keys of your own, which [SQL reads as \`\${key}\`](sql-language.md#variable-substitution).
- The keys for Azure and HDFS end with an account or a name service, and are on the page [Storage](storage.md).
- \`spark.executorEnv.NAME\`, or \`--env NAME[=VALUE]\`, passes an environment variable to tasks. Its value is never shown.

${[
  section("Applications", "For the builder and `hibana submit`.", settings.APPLICATION_SETTINGS),
  section(
    "Connections",
    "For everything that connects to a cluster: drivers, clients and daemons.",
    settings.CONNECTION_SETTINGS,
  ),
  section("Daemons", "For `hibana master`, `hibana executor` and `hibana cluster`.", settings.DAEMON_SETTINGS),
  section("The master", "For `hibana master` and `hibana cluster`.", settings.MASTER_SETTINGS),
  section(
    "Executors",
    "For `hibana executor`. `hibana cluster` takes all but the master and the ports.",
    settings.EXECUTOR_SETTINGS,
  ),
  section("A cluster on one machine", "For `hibana cluster`.", settings.CLUSTER_SETTINGS),
  section(
    "Spark Connect",
    "For `hibana connect`, which also takes the settings of applications and daemons.",
    settings.CONNECT_SETTINGS,
  ),
  section("History", "For `hibana history`, which also takes the daemons' settings.", settings.HISTORY_SETTINGS),
].join("\n")}`;

test("docs/settings.md matches the table (`npm run docs:settings` writes it again)", async () => {
  await expect(page()).toMatchFileSnapshot("../../../docs/settings.md");
});
