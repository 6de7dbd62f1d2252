import { randomUUID } from "node:crypto";
import type { SparkSession } from "#hibana";
import type { ConnectSettings } from "#settings";
import { Artifacts } from "./artifacts.ts";
import { APP_NAME, ClientConfig } from "./config.ts";
import { ConnectError, type Failure } from "./errors.ts";
import { Operation } from "./operation.ts";
import { analyze, execute } from "./plans/requests.ts";
import { Translations } from "./plans/translation.ts";
import type { OneOf, PlanMessage } from "./wire.ts";

const MAX_FAILURES_KEPT = 20;

export interface Caller {
  sessionId: string;
  userContext: { userId: string } | null;
  clientObservedServerSideSessionId?: string;
}

export interface ExecuteRequest extends Caller {
  operationId?: string;
  plan: PlanMessage | null;
  tags: string[];
  requestOptions: { reattachOptions?: { reattachable: boolean } }[];
}

/** All that the server holds for one client. */
export class ClientSession {
  /** What every response says. By the second, a client notices that its session has been lost. */
  readonly ids: { sessionId: string; serverSideSessionId: string };
  readonly config: ClientConfig;
  readonly artifacts: Artifacts = new Artifacts();
  readonly operations: Map<string, Operation> = new Map();
  readonly failures: Map<string, Failure> = new Map();
  readonly #spark: SparkSession;
  readonly #user: string | undefined;
  readonly #settings: ConnectSettings;
  readonly #translations: Translations;
  /** A client runs an operation again if it is told that there is no such one, so these must be told apart. */
  readonly #abandoned = new Set<string>();
  readonly #idle: NodeJS.Timeout;
  #analyses = 0;

  constructor(spark: SparkSession, caller: Caller, settings: ConnectSettings, onIdle: () => void) {
    this.ids = { sessionId: caller.sessionId, serverSideSessionId: randomUUID() };
    this.#spark = spark;
    this.#user = caller.userContext?.userId;
    this.#settings = settings;
    this.config = new ClientConfig(spark);
    const { artifacts, config } = this;
    const sessionId = this.ids.serverSideSessionId;
    this.#translations = new Translations({
      spark,
      sessionId,
      config,
      artifacts,
      remoteFrames: new Map(),
      saves: new Map(),
    });
    const check = (): unknown => (this.#isBusy ? this.touch() : onIdle());
    this.#idle = setTimeout(check, settings["hibana.connect.sessionTimeout"]).unref();
  }

  touch(): void {
    this.#idle.refresh();
  }

  async analyze(request: OneOf<"analyze">): Promise<object> {
    this.#analyses++;
    try {
      return await this.#labelled(this.ids.sessionId, [], () => analyze(request, this.#translations.begin()));
    } finally {
      this.#analyses--;
    }
  }

  start(operationId: string, { plan, tags, requestOptions }: ExecuteRequest): Operation {
    if (this.operations.has(operationId) || this.#abandoned.has(operationId))
      throw new ConnectError("INVALID_HANDLE.OPERATION_ALREADY_EXISTS", `${operationId} has been started already.`);
    // Clients choose their ids, so two may choose the same.
    const group = `${this.ids.serverSideSessionId.slice(0, 8)}/${operationId}`;
    const canReattach = requestOptions.some(option => option.reattachOptions?.reattachable);
    const operation = new Operation(
      {
        responses: execute(plan, this.#translations.begin()),
        within: step => this.#labelled(group, tags, step),
        cancelJobs: () => this.#spark.sparkContext.application.jobs.cancel(group),
        abandon: () => {
          if (this.release(operationId) && canReattach) this.#abandoned.add(operationId);
        },
        reattachMs: canReattach ? this.#settings["hibana.connect.reattachTimeout"] : undefined,
      },
      { ...this.ids, operationId },
      tags,
    );
    this.operations.set(operationId, operation);
    return operation;
  }

  operation(id: string): Operation {
    const operation = this.operations.get(id);
    if (operation) return operation;
    throw this.#abandoned.has(id)
      ? new ConnectError("INVALID_HANDLE.OPERATION_ABANDONED", "The client was away too long, so its query was ended.")
      : new ConnectError("INVALID_HANDLE.OPERATION_NOT_FOUND", `There is no operation ${id}.`);
  }

  /** Whether there was such an operation. */
  release(id: string): boolean {
    this.operations.get(id)?.close();
    return this.operations.delete(id);
  }

  /** Gives the id by which the client can fetch it. */
  keepFailure(failure: Failure): string {
    const id = randomUUID();
    this.failures.set(id, failure);
    if (this.failures.size > MAX_FAILURES_KEPT) this.failures.delete(this.failures.keys().next().value!);
    return id;
  }

  async close(): Promise<void> {
    clearTimeout(this.#idle);
    for (const id of this.operations.keys()) this.release(id);
    this.artifacts.close();
    await this.#spark.close();
  }

  get #isBusy(): boolean {
    return this.#analyses > 0 || [...this.operations.values()].some(operation => operation.isAttached);
  }

  /** The UI shows a job's group and description. */
  #labelled<R>(group: string, tags: string[], work: () => R): R {
    const who = [this.config.own.get(APP_NAME), this.#user, `session ${this.ids.sessionId}`, ...tags];
    return this.#spark.sparkContext.application.jobs.within(
      { group, description: who.filter(Boolean).join(", "), callSite: "the client" },
      work,
    );
  }
}
