import path from "node:path";
import type { ExecutorId, ExecutorInfo } from "#plan";
import type { FetchItem, Peers } from "../contract.ts";
import { IncomingFile } from "../storage/incoming-file.ts";
import { checkDiskProof } from "./disk-proof.ts";
import { HEADER_BYTES, MISSING } from "./serve.ts";

/** For each application. With the transport's window, this bounds the bytes in flight. */
const MAX_FETCHES = 8;
/** Keeps a request well inside the transport's limit on a message. */
const MAX_ITEMS_PER_REQUEST = 4096;

/** A peer did not give item number `index` of a fetch. */
export class FetchError extends Error {
  readonly index: number;
  readonly unreachable: boolean;

  constructor(message: string, index: number, unreachable: boolean) {
    super(message);
    this.index = index;
    this.unreachable = unreachable;
  }
}

/** Told of each item in turn, and gives the function that takes its bytes. After a broken connection, an item starts again. */
export type ItemReceiver = (index: number, length: number) => (bytes: Uint8Array) => void;

interface Peer {
  info: ExecutorInfo;
  fetches: Set<AbortController>;
  /** Where its blocks are on this host. Null if they are not, and unset until it has been asked. */
  folder?: string | null;
  asking?: Promise<void>;
}

/** One application's way to the blocks and blobs of the other executors. */
export class PeerReader {
  readonly #transport: Peers;
  readonly #application: string;
  readonly #peers = new Map<ExecutorId, Peer>();
  #fetches = 0;
  readonly #waiting: (() => void)[] = [];

  constructor(transport: Peers, application: string) {
    this.#transport = transport;
    this.#application = application;
  }

  add(executors: ExecutorInfo[]): void {
    for (const info of executors) this.#peers.set(info.id, { info, fetches: new Set() });
  }

  remove(executor: ExecutorId): void {
    const peer = this.#peers.get(executor);
    this.#peers.delete(executor);
    for (const fetch of peer?.fetches ?? []) fetch.abort();
  }

  removeAll(): void {
    for (const executor of this.#peers.keys()) this.remove(executor);
  }

  /** The folder in which a peer's blocks can be read directly, if that has been proven. */
  sharedFolder(executor: ExecutorId): string | undefined {
    return this.#peers.get(executor)?.folder ?? undefined;
  }

  /** Finds out, once, whether a peer shares this host's disk. Throws a FetchError if it cannot be reached. */
  async probeDisk(executor: ExecutorId): Promise<void> {
    const peer = this.#peers.get(executor);
    if (!peer || peer.folder !== undefined) return;
    let chunks: Uint8Array[] = [];
    const receiver: ItemReceiver = () => {
      chunks = [];
      return bytes => chunks.push(bytes);
    };
    peer.asking ??= this.fetch(executor, [{ kind: "disk", name: "", part: 0 }], receiver)
      .catch(error => {
        if (error.unreachable) throw error;
      })
      .then(() => {
        peer.folder = checkDiskProof(Buffer.concat(chunks)) ?? null;
      })
      .finally(() => (peer.asking = undefined));
    await peer.asking;
  }

  /** Copies a whole block or blob to `target`, and gives its size. */
  async copy(executor: ExecutorId, item: FetchItem, target: string): Promise<number> {
    let file = new IncomingFile(path.dirname(target));
    try {
      await this.fetch(executor, [item], () => {
        file.discard();
        file = new IncomingFile(path.dirname(target));
        return bytes => file.append(bytes);
      });
      file.publish(target);
      return file.bytes;
    } catch (error) {
      file.discard();
      throw error;
    }
  }

  /** Throws a FetchError for a fault of the peer or the network, and passes on what the receiver throws. */
  async fetch(executor: ExecutorId, items: FetchItem[], receiver: ItemReceiver, signal?: AbortSignal): Promise<void> {
    if (this.#fetches < MAX_FETCHES) this.#fetches++;
    else await new Promise<void>(resolve => this.#waiting.push(resolve));
    const peer = this.#peers.get(executor);
    const fetch = new AbortController();
    const abort = (): void => fetch.abort();
    try {
      signal?.throwIfAborted();
      if (!peer) throw new FetchError(`Executor ${executor} has left the cluster`, 0, true);
      peer.fetches.add(fetch);
      signal?.addEventListener("abort", abort);
      await this.#readAll(peer.info, items, receiver, fetch.signal);
    } finally {
      signal?.removeEventListener("abort", abort);
      peer?.fetches.delete(fetch);
      const next = this.#waiting.shift();
      if (next) next();
      else this.#fetches--;
    }
  }

  /** The transport repeats a request that got no answer. One whose answer breaks off is resumed here, once. */
  async #readAll(peer: ExecutorInfo, items: FetchItem[], receiver: ItemReceiver, signal: AbortSignal): Promise<void> {
    let mayResume = true;
    for (let first = 0; first < items.length; ) {
      const some = items.slice(first, first + MAX_ITEMS_PER_REQUEST);
      let begun: number | undefined;
      try {
        await readAnswer(this.#request(peer, some, first, signal), some, first, (index, length) => {
          begun = index;
          return receiver(index, length);
        });
        first += some.length;
      } catch (error) {
        const brokeOff = error instanceof FetchError && error.unreachable && !signal.aborted;
        if (!brokeOff || !mayResume || begun === undefined) throw error;
        mayResume = false;
        first = begun;
      }
    }
  }

  async *#request(
    peer: ExecutorInfo,
    items: FetchItem[],
    first: number,
    signal: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    try {
      yield* this.#transport.fetch(peer, { application: this.#application, items }, signal);
    } catch (error) {
      const reason = signal.aborted ? "it has left the cluster" : (error as Error).message;
      throw new FetchError(`Cannot fetch from executor ${peer.id} at ${peer.address}: ${reason}`, first, true);
    }
  }
}

async function readAnswer(
  answer: AsyncIterable<Uint8Array>,
  items: FetchItem[],
  first: number,
  receiver: ItemReceiver,
): Promise<void> {
  const header = Buffer.alloc(HEADER_BYTES);
  let headerBytes = 0;
  let done = 0;
  let remaining = 0;
  let write!: (bytes: Uint8Array) => void;
  for await (const chunk of answer) {
    for (let at = 0; at < chunk.length && done < items.length; ) {
      const bytes = chunk.subarray(at, at + (remaining || HEADER_BYTES - headerBytes));
      at += bytes.length;
      if (remaining) {
        write(bytes);
        remaining -= bytes.length;
      } else {
        header.set(bytes, headerBytes);
        headerBytes = (headerBytes + bytes.length) % HEADER_BYTES;
        if (headerBytes) continue;
        remaining = header.readDoubleLE();
        if (remaining === MISSING)
          throw new FetchError(`${items[done].name} is missing or damaged`, first + done, false);
        write = receiver(first + done, remaining);
      }
      if (!remaining) done++;
    }
  }
  if (done < items.length)
    throw new FetchError(`The answer ended in the middle of ${items[done].name}`, first + done, true);
}
