import path from "node:path";
import type { Logger } from "pino";
import { answering, homeFolder, joinHostPort, type MasterHandlers, prepareEndpoint, serve, streaming } from "#protocol";
import type { MasterSettings } from "#settings";
import { serveUi } from "#ui";
import { Applications } from "./applications.ts";
import { ClusterState } from "./cluster-state.ts";
import { DriverSessions } from "./driver-sessions.ts";
import { ExecutorSessions } from "./executor-sessions.ts";
import { Monitoring } from "./monitoring.ts";
import { Relay } from "./relay.ts";

export interface RunningMaster {
  /** Such as `hibana://127.0.0.1:7077`. */
  url: string;
  state: ClusterState;
  close(): void;
}

function handlersOf(
  state: ClusterState,
  drivers: DriverSessions,
  relay: Relay,
  settings: MasterSettings,
): MasterHandlers {
  const executors = new ExecutorSessions(state);
  const applications = new Applications(state, settings["hibana.master.maxUpload"]);
  return {
    Register: call => executors.serve(call),
    Attach: call => drivers.serve(call),
    Relay: call => relay.serve(call),
    GetStatus: answering(() => state.registry.summary()),
    GetApplication: answering(call => applications.find(call.request.id)),
    Watch: streaming(call => applications.watch(call)),
    Submit: answering(call => applications.submit(call)),
    Download: streaming(call => applications.download(call)),
    Kill: answering(call => applications.kill(call.request.id)),
    ReadLog: streaming(call => applications.readLog(call)),
  };
}

export async function startMaster(settings: MasterSettings, log: Logger): Promise<RunningMaster> {
  const endpoint = await prepareEndpoint(settings);
  const opened: { close(): void }[] = [];
  const close = (): void => {
    for (const part of opened.toReversed()) part.close();
  };
  try {
    // The port comes first, since it names the default work folder.
    const server = await serve(endpoint, settings["hibana.master.port"]);
    opened.push(server);
    const workDir = settings["hibana.workDir"] ?? path.join(homeFolder(settings), `master-${server.port}`);
    const state = new ClusterState(workDir, settings, log);
    const relay = new Relay(state, endpoint.settings);
    opened.push(relay, state);
    const monitoring = new Monitoring(state, settings);
    const drivers = new DriverSessions(state, (application, json) => monitoring.record(application, json));
    server.provide("Master", handlersOf(state, drivers, relay, settings));
    const url = `hibana://${joinHostPort(endpoint.host, server.port)}`;
    const source = monitoring.source(url, (application, job) => drivers.cancelJob(application, job));
    const ui = await serveUi(source, endpoint, settings["hibana.master.uiPort"], settings["hibana.ui.hosts"]);
    opened.push(ui);
    drivers.uiUrl = ui.url;

    log.info({ url, ui: ui.url }, "master listening");
    if (process.stdout.isTTY) log.info(`web UI: ${ui.loginLink()}`);
    return { url, state, close };
  } catch (error) {
    close();
    throw error;
  }
}
