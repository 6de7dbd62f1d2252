import { currentNotebook } from "#base";
import type { Application, Monitor } from "#driver";

/** The event log and local mode's pages, which are loaded only for an application that asks for them. */
export async function monitorsFor(application: Application): Promise<Monitor[]> {
  const { id, config, settings, startTimeMs, engine, log } = application;
  const servesPages = config.master.kind === "local" && settings["spark.ui.enabled"];
  if (!servesPages && !settings["spark.eventLog.enabled"]) return [];
  const { LocalMonitor } = await import("#ui");
  const monitor = new LocalMonitor({
    id,
    config,
    startTimeMs,
    cancelJob: job => engine.cancelFromUi(job),
    warn: message => log.write("WARN", message),
  });
  if (servesPages) {
    const ui = await monitor.serve();
    application.uiWebUrl = ui.url;
    // A code in a log file would let in whoever reads the file. A notebook shows a link of its own.
    if (!currentNotebook()) console.error(`hibana: web UI at ${process.stderr.isTTY ? ui.loginLink() : ui.url}`);
  }
  return [monitor];
}
