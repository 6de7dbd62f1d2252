import { addAbortListener, setMaxListeners } from "node:events";
import fs from "node:fs";
import {
  type ClientReadableStream,
  type ClientUnaryCall,
  type requestCallback,
  type ServiceError,
  status,
} from "@grpc/grpc-js";
import { HibanaError } from "#base";
import type { ApplicationSummary, ClusterSummary } from "#plan";
import {
  type ApplicationStatus,
  Backoff,
  CHUNK_BYTES,
  type ClusterStatus,
  dialMaster,
  type LogPiece,
  type MasterClient,
  masterPatience,
  orAbort,
  refusalOf,
  type Submission,
  unary,
  unreachableMaster,
  writeWhenReady,
} from "#protocol";
import type { ConnectionSettings } from "#settings";

/** How a broken connection shows, whichever end notices first. */
const PASSING = [status.UNAVAILABLE, status.CANCELLED, status.DEADLINE_EXCEEDED, status.DATA_LOSS];

/** An HTTP/2 server also drops a connection on which about a thousand calls were cancelled in quick succession. */
const isPassing = ({ code, details }: ServiceError): boolean =>
  PASSING.includes(code) || (code === status.INTERNAL && details.startsWith("Received RST_STREAM"));

type Cancellable = Pick<ClientUnaryCall, "cancel">;

type Attempt<Message> = (
  master: MasterClient,
  track: <Call extends Cancellable>(call: Call) => Call,
) => AsyncIterable<Message>;

/** The master's methods, each tried again through an outage. All of them are safe to repeat. */
export class MasterConnection {
  readonly #address: string;
  readonly #settings: ConnectionSettings;
  readonly #closing = new AbortController();
  #master: Promise<MasterClient> | undefined;
  #everAnswered = false;

  constructor(address: string, settings: ConnectionSettings) {
    this.#address = address;
    this.#settings = settings;
    setMaxListeners(0, this.#closing.signal);
  }

  status(signal?: AbortSignal): Promise<ClusterSummary> {
    return this.#ask<ClusterStatus>(signal, (master, done) => master.getStatus({}, done)) as Promise<ClusterSummary>;
  }

  application(id: string, signal?: AbortSignal): Promise<ApplicationSummary> {
    const answer = this.#ask<ApplicationStatus>(signal, (master, done) => master.getApplication({ id }, done));
    return answer as Promise<ApplicationSummary>;
  }

  kill(id: string, signal?: AbortSignal): Promise<ApplicationSummary> {
    const answer = this.#ask<ApplicationStatus>(signal, (master, done) => master.kill({ id }, done));
    return answer as Promise<ApplicationSummary>;
  }

  async submit(submission: Submission, archiveFile: string, signal?: AbortSignal): Promise<void> {
    await this.#ask<ApplicationStatus>(signal, (master, done) => {
      const call = master.submit((error, answer) => {
        done(error, answer);
        // The master answers early if it refuses the upload, or has it already.
        call.destroy();
      });
      const upload = async (): Promise<void> => {
        call.write({ submission });
        for await (const archive of fs.createReadStream(archiveFile, { highWaterMark: CHUNK_BYTES })) {
          if (!(await writeWhenReady(call, { archive }))) return;
        }
        call.end();
      };
      upload().catch(error => done(error));
      return call;
    });
  }

  watch(id: string, signal?: AbortSignal): AsyncIterable<ApplicationSummary> {
    return this.#follow<ApplicationStatus>(signal, master => master.watch({ id })) as AsyncIterable<ApplicationSummary>;
  }

  async *log(application: string, follow: boolean, signal?: AbortSignal): AsyncIterable<Buffer> {
    let offset = 0;
    for await (const { data } of this.#follow<LogPiece>(signal, master =>
      master.readLog({ application, offset, follow }),
    )) {
      offset += data.length;
      if (data.length) yield data;
    }
  }

  close(): void {
    this.#closing.abort(new HibanaError("The client has been closed."));
    this.#disconnect(this.#master);
  }

  async #ask<Answer>(
    signal: AbortSignal | undefined,
    start: (master: MasterClient, done: requestCallback<Answer>) => Cancellable,
  ): Promise<Answer> {
    const answers = this.#persist(signal, async function* (master, track) {
      yield await unary<Answer>(done => track(start(master, done)));
    });
    const { value } = await answers.next();
    await answers.return(undefined);
    return value!;
  }

  #follow<Message>(
    signal: AbortSignal | undefined,
    start: (master: MasterClient) => ClientReadableStream<Message>,
  ): AsyncIterable<Message> {
    // Cancelling a call that is no longer read is reported as an error too.
    return this.#persist<Message>(signal, (master, track) => track(start(master)).on("error", () => {}));
  }

  /** As `retry`, until the caller aborts or the client is closed. */
  async *#persist<Message>(
    given: AbortSignal | undefined,
    attempt: Attempt<Message>,
  ): AsyncGenerator<Message, undefined> {
    // Node 20's `AbortSignal.any` leaves a trace on each source, and the client's own signal would gather them for good.
    const closing = this.#closing.signal;
    closing.throwIfAborted();
    const closed = new AbortController();
    const listener = addAbortListener(closing, () => closed.abort(closing.reason));
    try {
      yield* this.#retry(given ? AbortSignal.any([closed.signal, given]) : closed.signal, attempt);
    } finally {
      listener[Symbol.dispose]();
    }
  }

  /** Yields what `attempt` yields, starting it again whenever the connection breaks. */
  async *#retry<Message>(signal: AbortSignal, attempt: Attempt<Message>): AsyncGenerator<Message, undefined> {
    const backoff = new Backoff();
    let failingSinceMs: number | undefined;
    for (; ; await backoff.wait(signal)) {
      signal.throwIfAborted();
      const startedMs = Date.now();
      const master = (this.#master ??= this.#connect());
      let call: Cancellable | undefined;
      const listener = addAbortListener(signal, () => call?.cancel());
      try {
        for await (const message of attempt(await orAbort(master, signal), started => (call = started))) {
          failingSinceMs = undefined;
          yield message;
        }
        return;
      } catch (error) {
        signal.throwIfAborted();
        failingSinceMs ??= this.#everAnswered ? Date.now() : startedMs;
        this.#judge(error as ServiceError, master, Date.now() - failingSinceMs);
      } finally {
        listener[Symbol.dispose]();
        call?.cancel();
      }
    }
  }

  /** Throws unless it is worth trying again. */
  #judge(error: ServiceError, master: Promise<MasterClient>, failingForMs: number): void {
    const address = this.#address;
    const settings = this.#settings;
    if (typeof error.code !== "number") throw error;
    const refusal = refusalOf(error, address, settings);
    if (refusal) throw refusal;
    this.#disconnect(master);
    if (this.#everAnswered && !isPassing(error)) throw new Error(`The master at ${address}: ${error.message}`);
    const patienceMs = this.#everAnswered ? settings["hibana.master.outageTimeout"] : masterPatience(settings).retryMs;
    if (failingForMs >= patienceMs) throw unreachableMaster(error, address, settings);
  }

  /** Asks a first question with a deadline, since keepalive does not cover a connection that never finishes opening. */
  async #connect(): Promise<MasterClient> {
    const master = dialMaster(this.#address, this.#settings);
    const deadline = Date.now() + masterPatience(this.#settings).answerMs;
    try {
      await unary(done => master.getStatus({}, { deadline }, done));
      this.#everAnswered = true;
      return master;
    } catch (error) {
      this.#master = undefined;
      master.close();
      throw error;
    }
  }

  #disconnect(master: Promise<MasterClient> | undefined): void {
    if (this.#master === master) this.#master = undefined;
    master?.then(
      client => client.close(),
      () => {},
    );
  }
}
