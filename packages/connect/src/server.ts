// Spark Connect's service. The server is one application, and each client has a SQL session of it.
import { randomUUID } from "node:crypto";
import type * as grpc from "@grpc/grpc-js";
import type { Logger } from "pino";
import { HibanaError } from "#base";
import { SparkSession } from "#hibana";
import { type Endpoint, listen } from "#protocol";
import type { ConnectSettings } from "#settings";
import type { UploadMessage } from "./artifacts.ts";
import { ConnectError, failureOf, invalid, refuse, statusOf } from "./errors.ts";
import type { ResponseStream } from "./operation.ts";
import { type Caller, ClientSession, type ExecuteRequest } from "./session.ts";
import { connectService, MAX_MESSAGE_BYTES, type OneOf } from "./wire.ts";

export interface ConnectServer {
  port: number;
  /** Resolves with the reason if the application ends, as when it is killed. */
  ended: Promise<Error>;
  close(): Promise<void>;
}

type OfOperation = Caller & { operationId: string };
type Interruption = Caller & { interruptType: string; operationTag?: string; operationId?: string };

const keyOf = ({ userContext, sessionId }: Caller): string => JSON.stringify([userContext?.userId ?? "", sessionId]);

class Service {
  readonly #spark: SparkSession;
  readonly #settings: ConnectSettings;
  readonly #log: Logger;
  readonly #sessions = new Map<string, ClientSession>();

  constructor(spark: SparkSession, settings: ConnectSettings, log: Logger) {
    this.#spark = spark;
    this.#settings = settings;
    this.#log = log;
  }

  handlers(): grpc.UntypedServiceImplementation {
    return {
      ExecutePlan: this.#streaming((request: ExecuteRequest, stream) =>
        this.#open(request)
          .start(request.operationId ?? randomUUID(), request)
          .sendTo(stream),
      ),
      ReattachExecute: this.#streaming((request: OfOperation & { lastResponseId?: string }, stream) =>
        this.#open(request).operation(request.operationId).sendTo(stream, request.lastResponseId),
      ),
      ReleaseExecute: this.#unary((request: OfOperation & { releaseUntil?: { responseId: string } }) => {
        // It may come after the session's end.
        const [session, { operationId, releaseUntil }] = [this.#sessions.get(keyOf(request)), request];
        if (releaseUntil) session?.operations.get(operationId)?.releaseUntil(releaseUntil.responseId);
        else session?.release(operationId);
        return { operationId };
      }),
      Interrupt: this.#unary((request: Interruption) => {
        const { interruptType, operationTag, operationId } = request;
        const meant = [...this.#open(request).operations].filter(
          ([id, { tags }]) =>
            interruptType === "INTERRUPT_TYPE_ALL" || id === operationId || tags.includes(operationTag!),
        );
        return { interruptedIds: meant.filter(([, operation]) => operation.cancel()).map(([id]) => id) };
      }),
      AnalyzePlan: this.#unary((request: Caller & OneOf<"analyze">) => this.#open(request).analyze(request)),
      Config: this.#unary((request: Caller & { operation: OneOf<"opType"> }) =>
        this.#open(request).config.answer(request.operation),
      ),
      ArtifactStatus: this.#unary((request: Caller & { names: string[] }) => {
        const { artifacts } = this.#open(request);
        return { statuses: Object.fromEntries(request.names.map(name => [name, { exists: artifacts.has(name) }])) };
      }),
      AddArtifacts: (
        call: grpc.ServerReadableStream<Caller & UploadMessage, object>,
        reply: grpc.sendUnaryData<object>,
      ) =>
        this.#receive(call).then(
          response => reply(null, response),
          error => reply(this.#statusOf(error)),
        ),
      FetchErrorDetails: this.#unary((request: Caller & { errorId: string }) => {
        const failure = this.#open(request).failures.get(request.errorId);
        if (!failure) return {};
        const { message, javaClass, condition, sqlState } = failure;
        const sparkThrowable = { errorClass: condition, sqlState };
        return { rootErrorIdx: 0, errors: [{ errorTypeHierarchy: [javaClass], message, sparkThrowable }] };
      }),
      ReleaseSession: this.#unary((request: Caller) => {
        const ids = this.#sessions.get(keyOf(request))?.ids;
        void this.#end(keyOf(request), "released");
        return { ...ids };
      }),
      CloneSession: this.#unary(() => refuse("cloneSession", "Use SparkSession.builder.remote(…).create().")),
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.keys()].map(key => this.#end(key, "the server stopped")));
  }

  /** A session begins with its first request. One that has ended is not begun again in silence, without its views. */
  #open(caller: Caller): ClientSession {
    const { sessionId, clientObservedServerSideSessionId: observed } = caller;
    if (!/^[\da-f-]{36}$/i.test(sessionId)) invalid("The id of a session must be a UUID.");
    const key = keyOf(caller);
    let session = this.#sessions.get(key);
    if (observed && observed !== session?.ids.serverSideSessionId) {
      throw new ConnectError(
        "INVALID_HANDLE.SESSION_CHANGED",
        "This session was released or idle for too long, or the server has restarted. Create another.",
      );
    }
    if (!session) {
      session = new ClientSession(this.#spark.newSession(), caller, this.#settings, () => this.#end(key, "idle"));
      this.#sessions.set(key, session);
      this.#log.info({ session: sessionId, user: caller.userContext?.userId }, "session began");
    }
    session.touch();
    return session;
  }

  async #end(key: string, reason: string): Promise<void> {
    const session = this.#sessions.get(key);
    if (!session) return;
    this.#sessions.delete(key);
    await session.close().catch(error => this.#log.warn({ err: error }, "a session did not end cleanly"));
    this.#log.info({ session: session.ids.sessionId, reason }, "session ended");
  }

  async #receive(call: AsyncIterable<Caller & UploadMessage>): Promise<object> {
    const artifacts: object[] = [];
    let session: ClientSession | undefined;
    let receive: ((message: UploadMessage) => void) | undefined;
    let failure: unknown;
    // Leaving the loop would destroy the call before it could be answered.
    for await (const message of call) {
      if (failure) continue;
      try {
        session = this.#open(decodedOrThrow(message));
        receive ??= session.artifacts.receiver(name => artifacts.push({ name, isCrcSuccessful: true }));
        receive(message);
      } catch (error) {
        failure = error;
      }
    }
    if (failure) throw failure;
    return { ...session?.ids, artifacts };
  }

  #unary<Request extends Caller>(answer: (request: Request) => object): grpc.handleUnaryCall<Request, object> {
    return async ({ request }, reply) => {
      try {
        const response = await answer(await decodedOrThrow(request));
        reply(null, { sessionId: request.sessionId, ...this.#sessions.get(keyOf(request))?.ids, ...response });
      } catch (error) {
        reply(this.#statusOf(error as Error, request));
      }
    };
  }

  #streaming<Request extends Caller>(
    send: (request: Request, stream: ResponseStream) => Promise<void>,
  ): grpc.handleServerStreamingCall<Request, object> {
    return async stream => {
      try {
        await send(await decodedOrThrow(stream.request), stream);
        stream.end();
      } catch (error) {
        stream.emit("error", this.#statusOf(error as Error, stream.request));
      }
    };
  }

  #statusOf(error: Error, caller?: Caller): grpc.StatusObject {
    if (!(error instanceof HibanaError)) this.#log.warn({ err: error, session: caller?.sessionId }, "a request failed");
    const session = caller && this.#sessions.get(keyOf(caller));
    return statusOf(failureOf(error), session && (failure => session.keepFailure(failure)));
  }
}

/** Handlers await this, so that no frame of gRPC's is taken for the place of a user's call. */
function decodedOrThrow<Request>(request: Request): Request {
  if (request instanceof Error) throw request;
  return request;
}

/** Starts an application with the settings that the command has handed over, and serves it. */
export async function startConnectServer(
  endpoint: Endpoint,
  settings: ConnectSettings,
  log: Logger,
): Promise<ConnectServer> {
  const spark = await SparkSession.builder().create();
  const ended = new Promise<Error>(resolve => (spark.sparkContext.application.engine.onClosed = resolve));
  const checkpoints = settings["hibana.connect.checkpointDir"];
  if (checkpoints) spark.sparkContext.setCheckpointDir(checkpoints);
  const [service, definition] = [new Service(spark, settings, log), connectService()];
  const { server, port } = await listen(endpoint, settings["hibana.connect.port"], {
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
  });
  server.addService(definition, service.handlers());
  return {
    port,
    ended,
    async close() {
      server.forceShutdown();
      await service.close();
      await spark.stop();
    },
  };
}
