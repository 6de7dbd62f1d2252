import { addAbortListener } from "node:events";
import type { ClientDuplexStream } from "@grpc/grpc-js";
import type { ExecutorInfo } from "#plan";
import {
  type ExecutorClient,
  type ExecutorHandlers,
  ExecutorPool,
  executorOfAlias,
  type FetchChunk,
  failureCause,
  isConnected,
  orAbort,
  whenDisconnected,
  writeWhenReady,
} from "#protocol";
import type { ConnectionSettings } from "#settings";
import type { FetchRequest, Peers } from "../contract.ts";

type FetchCall = Parameters<ExecutorHandlers["Fetch"]>[0];

/** Serves `Fetch`. A chunk is held back until the next is known, so that a small answer is a single message. */
export async function answerFetches(
  call: FetchCall,
  serve: (request: FetchRequest) => AsyncIterable<Uint8Array>,
): Promise<void> {
  for await (const request of call.iterator({ destroyOnReturn: false })) {
    let held: Uint8Array | undefined;
    for await (const data of serve(request)) {
      if (held && !(await writeWhenReady(call, { data: held }))) return;
      held = data;
    }
    if (!(await writeWhenReady(call, { data: held, last: true }))) return;
  }
}

interface FetchStream {
  call: ClientDuplexStream<FetchRequest, FetchChunk>;
  chunks: AsyncIterator<FetchChunk>;
}

const MAX_IDLE_STREAMS = 8;

function openStream(client: ExecutorClient): FetchStream {
  const call = client.fetch();
  // The reader meets an error through `chunks`, and an idle stream has no reader.
  call.on("error", error => call.destroy(error));
  return { call, chunks: call[Symbol.asyncIterator]() };
}

async function finish({ call, chunks }: FetchStream): Promise<void> {
  call.end();
  await chunks.next().catch(() => {});
}

/** Fetches from peers over streams that are kept for reuse: a round trip on one costs a tenth of a new call. */
export class PeerClient implements Peers {
  readonly #pool: ExecutorPool;
  readonly #idle = new WeakMap<ExecutorClient, FetchStream[]>();

  constructor(settings: ConnectionSettings) {
    this.#pool = new ExecutorPool(settings);
  }

  async *fetch(peer: ExecutorInfo, request: FetchRequest, signal: AbortSignal): AsyncIterable<Uint8Array> {
    const id = executorOfAlias(peer.id);
    for (let mayRetry = true; ; mayRetry = false) {
      const client = await orAbort(this.#pool.connect(id, peer.address), signal);
      try {
        for await (const data of this.#exchange(client, request, signal)) {
          mayRetry = false;
          yield data;
        }
        return;
      } catch (error) {
        signal.throwIfAborted();
        // The connection may be what is at fault, as when HTTP/2 runs out of session memory.
        this.#pool.drop(id, client);
        if (!mayRetry) throw new Error(`Cannot fetch from ${id} at ${peer.address}: ${failureCause(error as Error)}`);
      }
    }
  }

  close(): void {
    this.#pool.close();
  }

  async *#exchange(client: ExecutorClient, request: FetchRequest, signal: AbortSignal): AsyncIterable<Buffer> {
    const stream = this.#idleStreamsOf(client).pop() ?? openStream(client);
    const listener = addAbortListener(signal, () => stream.call.destroy(signal.reason));
    let answered = false;
    try {
      stream.call.write(request);
      while (!answered) {
        const { value, done } = await stream.chunks.next();
        if (done) throw new Error("its answer was cut short");
        answered = value.last;
        if (value.data.length) yield value.data;
      }
    } finally {
      listener[Symbol.dispose]();
      const idle = this.#idleStreamsOf(client);
      const reusable = answered && !signal.aborted && isConnected(client) && idle.length < MAX_IDLE_STREAMS;
      if (reusable) idle.push(stream);
      // A server closes a connection on which many streams have been reset.
      else if (answered && !signal.aborted) void finish(stream);
      else stream.call.cancel();
    }
  }

  #idleStreamsOf(client: ExecutorClient): FetchStream[] {
    const known = this.#idle.get(client);
    if (known) return known;
    const streams: FetchStream[] = [];
    this.#idle.set(client, streams);
    whenDisconnected(client, () => {
      for (const { call } of streams.splice(0)) call.cancel();
    });
    return streams;
  }
}
