import { status } from "@grpc/grpc-js";
import type { ApplicationSummary, JobId } from "#plan";
import {
  CallError,
  type DriverHello,
  type DriverReport,
  failCall,
  type MasterHandlers,
  type Membership,
  onEachMessage,
} from "#protocol";
import { checkBatchFormat, checkId, shortName } from "./checks.ts";
import type { ClusterState } from "./cluster-state.ts";

type AttachCall = Parameters<MasterHandlers["Attach"]>[0];

/** Why this application's driver may not go on, if it may not. */
function dismissal({ id, state, deployMode, reason }: ApplicationSummary): CallError | undefined {
  if (state === "killed") return new CallError(status.ABORTED, `Application ${id} was killed.`);
  if (state !== "failed" || deployMode === "client") return undefined;
  return new CallError(status.ABORTED, `Application ${id} has failed. ${reason ?? ""}`.trim());
}

/** Serves `Attach`: tells drivers which executors there are, and the registry which drivers there are. */
export class DriverSessions {
  /** Empty until the pages are served. */
  uiUrl = "";
  readonly #state: ClusterState;
  readonly #record: (application: string, json: string) => void;
  /** The application of each call. One has two for a while, if its driver gives up on a call before the master does. */
  readonly #calls = new Map<AttachCall, string>();
  readonly #callsByApplication = new Map<string, AttachCall[]>();

  constructor(state: ClusterState, record: (application: string, json: string) => void) {
    this.#state = state;
    this.#record = record;
    state.on("executor", executorChanged => {
      for (const call of this.#calls.keys()) call.write({ executorChanged });
    });
    state.on("application", application => {
      const error = dismissal(application);
      if (!error) return;
      for (const call of this.#callsOf(application.id)) {
        this.#forget(call);
        failCall(call, error);
      }
    });
  }

  serve(call: AttachCall): void {
    onEachMessage(call, ({ hello, events, goodbye }: DriverReport) => {
      const application = this.#calls.get(call);
      if (!application) return this.#admit(call, hello);
      if (events) {
        this.#record(application, events.json);
        call.write({ eventsStored: { sequence: events.sequence } });
      }
      if (!goodbye) return;
      this.#forget(call);
      this.#state.dispatch({ type: "driver-left", application, exitCode: goodbye.exitCode });
      call.end();
    });
    call.on("end", () => {
      this.#disconnect(call);
      call.end();
    });
    call.on("close", () => this.#disconnect(call));
  }

  /** False if the application's driver is not connected. */
  cancelJob(application: string, job: JobId): boolean {
    const calls = this.#callsOf(application);
    for (const call of calls) call.write({ cancelJob: { job } });
    return calls.length > 0;
  }

  #admit(call: AttachCall, hello: DriverHello | null | undefined): void {
    if (!hello) throw new CallError(status.INVALID_ARGUMENT, "A driver must first say hello.");
    checkBatchFormat(hello.batchFormat);
    const application = checkId(hello.application);
    this.#state.dispatch({ type: "driver-attached", application, name: shortName(hello.name) });
    const error = dismissal(this.#state.registry.application(application)!);
    if (error) throw error;
    this.#calls.set(call, application);
    this.#callsByApplication.set(application, [...this.#callsOf(application), call]);
    call.write({ membership: this.#membership() });
  }

  #callsOf(application: string): AttachCall[] {
    return this.#callsByApplication.get(application) ?? [];
  }

  /** Gives the call's application, unless it was forgotten already. */
  #forget(call: AttachCall): string | undefined {
    const application = this.#calls.get(call);
    if (!application) return undefined;
    this.#calls.delete(call);
    const others = this.#callsOf(application).filter(other => other !== call);
    if (others.length > 0) this.#callsByApplication.set(application, others);
    else this.#callsByApplication.delete(application);
    return application;
  }

  #disconnect(call: AttachCall): void {
    const application = this.#forget(call);
    if (application && !this.#callsByApplication.has(application)) {
      this.#state.dispatch({ type: "driver-disconnected", application });
    }
  }

  #membership(): Membership {
    const executors = this.#state.registry.executorSummaries();
    return {
      uiUrl: this.uiUrl,
      executors: executors.filter(({ state }) => state === "alive"),
      lost: Object.fromEntries(
        executors.filter(({ state }) => state === "lost").map(({ id, reason }) => [id, reason!]),
      ),
    };
  }
}
