import path from "node:path";
import type { Command } from "commander";
import { homeFolder, prepareEndpoint } from "#protocol";
import { readSettings } from "#settings";
import { History, serveUi } from "#ui";
import { createLogger } from "../logger.ts";
import type { Given } from "../options.ts";
import { askedToStop } from "../process-ends.ts";
import { FOR_HISTORY } from "../tables.ts";

export async function run(given: Given, command: Command): Promise<void> {
  // It dials no one, so the authority that this machine's clients trust does not ask it for TLS.
  const settings = { ...readSettings(FOR_HISTORY, given), "hibana.workDir": undefined, "hibana.tls.ca": undefined };
  const log = await createLogger("history", settings);
  const endpoint = await prepareEndpoint(settings);
  const folder = path.resolve(command.args[0] ?? (process.env.HIBANA_EVENT_LOG_DIR || homeFolder(settings)));
  const history = new History(folder, message => log.warn(message));
  const ui = await serveUi(history, endpoint, settings["hibana.history.port"], settings["hibana.ui.hosts"]);
  log.info({ folder, applications: history.applications().length, ui: ui.url }, "history listening");
  if (process.stdout.isTTY) log.info(`web UI: ${ui.loginLink()}`);
  await askedToStop();
  ui.close();
}
