import { setMaxListeners } from "node:events";
import fs from "node:fs";
import type {
  BlockLocation,
  ExecutorId,
  InputPiece,
  LocalTask,
  MapOutput,
  NodeId,
  NodePartition,
  TaskFailure,
} from "#plan";
import type { FetchItem } from "../contract.ts";
import { failedToPrepare } from "../failures.ts";
import type { BlockStore } from "../storage/block-store.ts";
import { storedPath } from "../storage/files.ts";
import { IncomingFile } from "../storage/incoming-file.ts";
import { FetchError, type PeerReader } from "./peer-reader.ts";

/** Fetched parts go to the slot with the task, not through a file, until they add up to this. */
const MAX_INLINE_BYTES = 2 ** 17;

/** A cached or shuffle partition, and the blocks that hold it. */
export interface InputSource extends NodePartition {
  cached: boolean;
  locations: MapOutput[];
}

/** What the tasks of one application gather their inputs with. */
export interface InputContext {
  executor: ExecutorId;
  blocks: BlockStore;
  peers: PeerReader;
  spoolDir: string;
  readHostLocalDisk: boolean;
}

/** A piece that is on another executor, and its place among the task's inputs. */
interface RemotePiece {
  node: NodeId;
  from: BlockLocation;
  part: number;
  cached: boolean;
  pieces: InputPiece[];
  index: number;
}

/** Brings one task's cached and shuffle partitions within reach of a slot, and keeps them there until released. */
export class TaskInputs {
  readonly #context: InputContext;
  readonly #sources: InputSource[];
  readonly #releases: (() => void)[] = [];
  #remote: Map<ExecutorId, RemotePiece[]> | undefined;
  #inlineBytes = 0;
  /** Complete once `locate` has returned true, or `fetch` has succeeded. */
  readonly inputs: LocalTask["inputs"] = [];

  constructor(context: InputContext, sources: InputSource[]) {
    this.#context = context;
    this.#sources = sources;
    for (const { cached, locations } of sources) {
      if (cached && locations[0].executor === context.executor)
        this.#releases.push(context.blocks.hold(locations[0].block));
    }
  }

  /** Finds the pieces that are on this host. Returns whether that is all of them. */
  locate(): boolean {
    const { executor, blocks } = this.#context;
    for (const { node, partition, cached, locations } of this.#sources) {
      const part = cached ? 0 : partition;
      const pieces = new Array<InputPiece>(locations.length);
      this.inputs.push({ node, partition, cached, pieces });
      locations.forEach((from, index) => {
        if (from.parts) {
          const { parts, ...location } = from;
          pieces[index] = { kind: "bytes", from: location, bytes: Buffer.from(parts[part], "base64") };
          return;
        }
        if (from.executor === executor) {
          pieces[index] = { kind: "part", from, path: blocks.path(from.block), part };
          return;
        }
        const remote = { node, from, part, cached, pieces, index };
        if (this.#findOnThisHost(remote)) return;
        this.#remote ??= new Map();
        if (!this.#remote.get(from.executor)?.push(remote)) this.#remote.set(from.executor, [remote]);
      });
    }
    return !this.#remote;
  }

  /** Fetches the rest, from each peer in one request. Resolves with the first failure, if any. */
  async fetch(): Promise<TaskFailure | undefined> {
    const abort = new AbortController();
    this.#releases.push(() => abort.abort());
    setMaxListeners(0, abort.signal);
    try {
      await Promise.all(Array.from(this.#remote!, ([peer, pieces]) => this.#fetchFrom(peer, pieces, abort.signal)));
    } catch (failure) {
      return failure as TaskFailure;
    }
  }

  release(): void {
    for (const release of this.#releases) release();
  }

  #findOnThisHost({ from, part, cached, pieces, index }: RemotePiece): boolean {
    const folder = this.#context.peers.sharedFolder(from.executor);
    if (folder === undefined) return false;
    let path = storedPath(folder, from.block);
    if (cached) {
      // The peer does not know of this reader, and may evict the block. A second name keeps the file.
      const link = new IncomingFile(this.#context.spoolDir);
      try {
        fs.linkSync(path, link.path);
      } catch {
        return false;
      }
      this.#releases.push(() => link.discard());
      path = link.path;
    }
    pieces[index] = { kind: "part", from, path, part };
    return true;
  }

  /** Rejects with a TaskFailure. */
  async #fetchFrom(peer: ExecutorId, all: RemotePiece[], signal: AbortSignal): Promise<void> {
    const { peers, spoolDir, readHostLocalDisk } = this.#context;
    const spool = new IncomingFile(spoolDir);
    this.#releases.push(() => spool.discard());
    let wanted = all;
    try {
      if (readHostLocalDisk) {
        await peers.probeDisk(peer);
        signal.throwIfAborted();
        wanted = all.filter(piece => !this.#findOnThisHost(piece));
      }
      const items = wanted.map(({ from, part }): FetchItem => ({ kind: "part", name: from.block, part }));
      const receive = (index: number, length: number) => this.#receiver(wanted[index], length, spool, signal);
      if (items.length) await peers.fetch(peer, items, receive, signal);
    } catch (error) {
      if (!(error instanceof FetchError)) throw failedToPrepare(error);
      const { node, from } = wanted[error.index];
      throw {
        status: "input-lost",
        node,
        from,
        unreachable: error.unreachable,
        message: error.message,
      } satisfies TaskFailure;
    } finally {
      spool.close();
    }
  }

  #receiver(
    { from, pieces, index }: RemotePiece,
    length: number,
    spool: IncomingFile,
    signal: AbortSignal,
  ): (bytes: Uint8Array) => void {
    if (this.#inlineBytes + length > MAX_INLINE_BYTES) {
      pieces[index] = { kind: "range", from, path: spool.path, offset: spool.bytes, length };
      return bytes => {
        // A chunk that comes after the release must not make the file again.
        signal.throwIfAborted();
        spool.append(bytes);
      };
    }
    this.#inlineBytes += length;
    const inline = Buffer.allocUnsafe(length);
    pieces[index] = { kind: "bytes", from, bytes: inline };
    let used = 0;
    return bytes => {
      inline.set(bytes, used);
      used += bytes.length;
    };
  }
}
