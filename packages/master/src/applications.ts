import { EventEmitter } from "node:events";
import fs from "node:fs";
import type { Writable } from "node:stream";
import { status } from "@grpc/grpc-js";
import { type ApplicationSummary, hasEnded } from "#plan";
import { CallError, CHUNK_BYTES, type MasterHandlers, type Submission, type Upload, writeWhenReady } from "#protocol";
import { formatSize } from "#settings";
import { checkId, shortName } from "./checks.ts";
import type { ClusterState } from "./cluster-state.ts";

type CallOf<Method extends "Watch" | "Submit" | "Download" | "ReadLog"> = Parameters<MasterHandlers[Method]>[0];

const MAX_WAITING_APPLICATIONS = 1000;

async function* archiveOf(parts: AsyncIterable<Upload>, expectedBytes: number): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const { archive = Buffer.alloc(0) } of parts) {
    if ((bytes += archive.length) > expectedBytes) break;
    yield archive;
  }
  if (bytes !== expectedBytes) throw new CallError(status.DATA_LOSS, "The upload is not as long as it was said to be.");
}

/** Serves what clients ask about applications. */
export class Applications {
  readonly #state: ClusterState;
  readonly #maxUploadBytes: number;
  /** Events named for one application, so that a change wakes only those who follow it. */
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(state: ClusterState, maxUploadBytes: number) {
    this.#state = state;
    this.#maxUploadBytes = maxUploadBytes;
    state.on("application", ({ id }) => this.#changes.emit(`state of ${id}`));
    state.on("log", id => this.#changes.emit(`log of ${id}`));
  }

  find(id: string): ApplicationSummary {
    const application = this.#state.registry.application(checkId(id));
    if (application) return application;
    throw new CallError(status.NOT_FOUND, `The master knows no application ${id}. \`hibana status\` lists them.`);
  }

  kill(id: string): ApplicationSummary {
    this.#state.dispatch({ type: "kill", application: this.find(id).id });
    return this.find(id);
  }

  async watch(call: CallOf<"Watch">): Promise<void> {
    const { id } = call.request;
    for (let application = this.find(id); !call.destroyed; application = this.find(id)) {
      call.write(application);
      if (hasEnded(application)) return;
      await this.#nextChange(id, call, false);
    }
  }

  async submit(call: CallOf<"Submit">): Promise<ApplicationSummary> {
    const parts: AsyncIterableIterator<Upload> = call.iterator({ destroyOnReturn: false });
    const submission: Submission | undefined = (await parts.next()).value?.submission;
    if (!submission) throw new CallError(status.INVALID_ARGUMENT, "An upload must start with its submission.");
    const id = checkId(submission.id);
    const isNew = (): boolean => !this.#state.registry.application(id);
    if (isNew()) {
      this.#checkRoom(submission);
      await this.#state.store.receive(submission, archiveOf(parts, submission.archiveBytes), isNew);
      this.#state.dispatch({ type: "submitted", application: id, name: shortName(submission.name) });
    }
    return this.find(id);
  }

  async download(call: CallOf<"Download">): Promise<void> {
    const files = this.#state.store.uploadOf(this.find(call.request.id).id);
    call.write({ submission: JSON.parse(await fs.promises.readFile(files.submission, "utf8")) });
    for await (const archive of fs.createReadStream(files.archive, { highWaterMark: CHUNK_BYTES })) {
      if (!(await writeWhenReady(call, { archive }))) return;
    }
  }

  async readLog(call: CallOf<"ReadLog">): Promise<void> {
    const { store } = this.#state;
    let { application, offset, follow } = call.request;
    if (this.find(application).deployMode === "client") {
      const where = "its output is where it was started. Only --deploy-mode cluster keeps a log";
      throw new CallError(status.FAILED_PRECONDITION, `The driver of ${application} is not on the cluster: ${where}.`);
    }
    // Answers at once, so that the client can tell a quiet application from a master that is not there.
    call.write({ application, offset });
    while (!call.destroyed) {
      if (offset < store.logBytes(application)) {
        const file = fs.createReadStream(store.logFile(application), { start: offset, highWaterMark: CHUNK_BYTES });
        for await (const data of file) {
          if (!(await writeWhenReady(call, { application, offset, data }))) return;
          offset += data.length;
        }
      } else if (follow && !hasEnded(this.find(application))) await this.#nextChange(application, call, true);
      else return;
    }
  }

  #checkRoom({ archiveBytes }: Submission): void {
    if (archiveBytes > this.#maxUploadBytes) {
      throw new CallError(
        status.FAILED_PRECONDITION,
        `The application is ${formatSize(archiveBytes)} with its packages and files, and the master takes ` +
          `${formatSize(this.#maxUploadBytes)}. Leave packages out with --external, or raise its HIBANA_MAX_UPLOAD.`,
      );
    }
    const { waitingCount } = this.#state.registry;
    if (waitingCount >= MAX_WAITING_APPLICATIONS) {
      const details = `${waitingCount} applications are waiting already. Add executors, or kill some.`;
      throw new CallError(status.FAILED_PRECONDITION, details);
    }
  }

  /** Also resolves when the call is over. */
  #nextChange(id: string, call: Writable, orLog: boolean): Promise<void> {
    const events = orLog ? [`state of ${id}`, `log of ${id}`] : [`state of ${id}`];
    return new Promise(resolve => {
      const settle = (): void => {
        for (const event of events) this.#changes.off(event, settle);
        call.off("close", settle);
        resolve();
      };
      for (const event of events) this.#changes.on(event, settle);
      call.on("close", settle);
    });
  }
}
