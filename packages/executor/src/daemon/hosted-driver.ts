import { type ChildProcess, fork } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Writable } from "node:stream";
import { status } from "@grpc/grpc-js";
import { entryFile } from "#base";
import { APPLICATION_ID_VARIABLE, UNPACKED_ROOT_VARIABLE } from "#plan";
import { Backoff, CHUNK_BYTES, dialMaster, findToken, type Submission, type Upload, writeWhenReady } from "#protocol";
import {
  CONNECTION_SETTINGS,
  type ExecutorSettings,
  SUBMITTED_CONF_VARIABLE,
  secretsIn,
  settingsAsEnvironment,
} from "#settings";
import { makeWorkFolder } from "../storage/work-folder.ts";

export interface DriverLaunch {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Where the application is unpacked. */
  root: string;
  logFile: string;
  /** What the log must not hold. */
  secrets: (string | undefined)[];
  maxLogBytes: number;
}

export type SupervisorReport =
  { type: "logged" } | { type: "exited"; exitCode: number } | { type: "unstartable"; cause: string };

export interface DriverHost {
  masterAddress: string;
  workDir: string;
  settings: ExecutorSettings;
}

function inside(folder: string, name: string): string {
  const file = path.join(folder, name);
  if (`${file}${path.sep}`.startsWith(`${folder}${path.sep}`)) return file;
  throw new Error(`${JSON.stringify(name)} is outside the application's folder`);
}

/** The driver reaches the master as this executor does, whatever the client was told. */
function driverEnvironment({ id, conf }: Submission, { masterAddress, settings }: DriverHost): NodeJS.ProcessEnv {
  const ca = settings["hibana.tls.ca"];
  const connection = { ...settings, "hibana.tls.ca": ca && path.resolve(ca) };
  return {
    ...process.env,
    ...settingsAsEnvironment(CONNECTION_SETTINGS, connection),
    [APPLICATION_ID_VARIABLE]: id,
    [SUBMITTED_CONF_VARIABLE]: JSON.stringify({ ...conf, "spark.master": `hibana://${masterAddress}` }),
  };
}

/** The driver of a submitted application: fetched from the master, run under a supervisor, and its log sent back. */
export class HostedDriver {
  /** Resolves when its processes and files are gone. */
  gone: Promise<unknown> = Promise.resolve();
  readonly #application: string;
  readonly #host: DriverHost;
  readonly #stopping = new AbortController();
  #supervisor: ChildProcess | undefined;
  #logFile = "";
  #exit: { exitCode: number; reason?: string } | undefined;
  /** The present call to the master, and how much of the log has been written to it. */
  #destination: { call: Writable; logBytes: number; busy: boolean } | undefined;

  constructor(application: string, host: DriverHost) {
    this.#application = application;
    this.#host = host;
    this.#start().catch(error => this.#failedToStart(error.message));
  }

  reportTo(call: Writable, logBytes: number): void {
    if (this.#destination?.call === call) return;
    this.#destination = { call, logBytes, busy: false };
    void this.#report();
  }

  stop(): void {
    this.#stopping.abort();
    if (this.#supervisor?.connected) this.#supervisor.disconnect();
  }

  async #start(): Promise<void> {
    const folder = makeWorkFolder(this.#host.workDir);
    // Stacks name real paths.
    const files = path.join(fs.realpathSync(folder), "files");
    this.#logFile = path.join(folder, "driver.log");
    // In a group of its own, so that it outlives whatever ends this process and can clean up.
    const supervisor = fork(entryFile("driver-supervisor"), [folder], { detached: true, execArgv: [] });
    this.#supervisor = supervisor;
    this.gone = new Promise(resolve => supervisor.on("exit", resolve).on("error", resolve));
    void this.gone.then(() => this.#exited(1, "The process that watched its driver was ended."));
    supervisor.on("message", (report: SupervisorReport) => {
      if (report.type === "exited") this.#exited(report.exitCode);
      else if (report.type === "unstartable") this.#failedToStart(report.cause);
      else void this.#report();
    });

    const submission = await this.#downloadPatiently(files);
    const cwd = inside(files, submission.directory);
    fs.mkdirSync(cwd, { recursive: true });
    const launch: DriverLaunch = {
      args: [entryFile("cli"), "submit", inside(files, submission.entry), ...submission.args],
      cwd,
      env: { ...driverEnvironment(submission, this.#host), [UNPACKED_ROOT_VARIABLE]: files },
      root: files,
      logFile: this.#logFile,
      secrets: [findToken(this.#host.settings), ...secretsIn(submission.conf, process.env)],
      maxLogBytes: this.#host.settings["hibana.executor.maxDriverLog"],
    };
    supervisor.send(launch, () => {});
  }

  /** Waits through an outage of the master. */
  async #downloadPatiently(folder: string): Promise<Submission> {
    const { signal } = this.#stopping;
    for (const backoff = new Backoff(); ; await backoff.wait(signal)) {
      signal.throwIfAborted();
      try {
        return await this.#download(folder);
      } catch (error) {
        if (![status.UNAVAILABLE, status.CANCELLED].includes((error as { code: status }).code)) throw error;
      }
    }
  }

  async #download(folder: string): Promise<Submission> {
    const master = dialMaster(this.#host.masterAddress, this.#host.settings);
    const call = master.download({ id: this.#application });
    const archive = `${folder}.tar`;
    try {
      const parts: AsyncIterator<Upload> = call[Symbol.asyncIterator]();
      const { submission } = (await parts.next()).value;
      const bytes = async function* (): AsyncIterable<Buffer> {
        for (let part = await parts.next(); !part.done; part = await parts.next()) yield part.value.archive!;
      };
      await fs.promises.writeFile(archive, bytes(), { mode: 0o600, signal: this.#stopping.signal });
      fs.mkdirSync(folder, { mode: 0o700 });
      // In strict mode, a name or link that leads out of the folder is an error.
      await (await import("tar")).extract({ file: archive, cwd: folder, strict: true, preserveOwner: false });
      return submission;
    } finally {
      call.on("error", () => {}).cancel();
      master.close();
      fs.rmSync(archive, { force: true });
    }
  }

  #failedToStart(cause: string): void {
    this.#exited(1, `Its driver could not be started: ${cause}.`);
  }

  #exited(exitCode: number, reason?: string): void {
    this.#exit ??= { exitCode, reason };
    void this.#report();
  }

  /** Sends what is new in the log, and after all of it the exit. */
  async #report(): Promise<void> {
    const application = this.#application;
    const destination = this.#destination;
    if (!destination || destination.busy) return;
    destination.busy = true;
    for (let data = this.#readLog(destination.logBytes); data.length; data = this.#readLog(destination.logBytes)) {
      if (!(await writeWhenReady(destination.call, { log: { application, offset: destination.logBytes, data } })))
        return;
      destination.logBytes += data.length;
    }
    if (this.#exit) await writeWhenReady(destination.call, { exit: { application, ...this.#exit } });
    else destination.busy = false;
  }

  #readLog(offset: number): Buffer {
    if (this.#stopping.signal.aborted || !fs.existsSync(this.#logFile)) return Buffer.alloc(0);
    const file = fs.openSync(this.#logFile, "r");
    const data = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, Math.max(0, fs.fstatSync(file).size - offset)));
    const length = fs.readSync(file, data, 0, data.length, offset);
    fs.closeSync(file);
    return data.subarray(0, length);
  }
}
