// The pieces in which a client uploads large local data. They wait on disk, since it may name them until its session ends.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { HibanaError } from "#base";
import { invalid, refuse } from "./errors.ts";
import { MAX_MESSAGE_BYTES } from "./wire.ts";

interface Chunk {
  data: Uint8Array;
}

export interface UploadMessage {
  batch?: { artifacts: { name: string; data: Chunk }[] };
  beginChunk?: { name: string; numChunks: string; initialChunk: Chunk };
  chunk?: Chunk;
}

const PREFIX = "cache/";
/** As in Spark. */
const MAX_RELATION_BYTES = 3 * 2 ** 30;

export class Artifacts {
  /** By the SHA-256 of their bytes. */
  readonly #sizes = new Map<string, number>();
  #folder?: string;
  #isClosed = false;

  has(name: string): boolean {
    return name.startsWith(PREFIX) && this.#sizes.has(name.slice(PREFIX.length));
  }

  /** Takes the messages of one call in turn. `stored` is told each artifact's name. */
  receiver(stored: (name: string) => void): (message: UploadMessage) => void {
    let open: { name: string; missing: number; bytes: number; chunks: Uint8Array[] } | undefined;
    const begin = (name: string, missing: number): void => {
      if (!name.startsWith(PREFIX)) refuse(`artifacts such as ${name}`, "Install what you need on the executors.");
      open = { name, missing, bytes: 0, chunks: [] };
    };
    const add = ({ data }: Chunk): void => {
      if (!open) return invalid("A piece of an artifact came before its name.");
      if ((open.bytes += data.length) > MAX_MESSAGE_BYTES)
        invalid(`A piece of local data may have ${MAX_MESSAGE_BYTES} bytes. Lower localRelationChunkSizeBytes.`);
      open.chunks.push(data);
      if (--open.missing > 0) return;
      this.#store(open.name, Buffer.concat(open.chunks));
      stored(open.name);
      open = undefined;
    };
    return ({ batch, beginChunk, chunk }) => {
      for (const { name, data } of batch?.artifacts ?? []) {
        begin(name, 1);
        add(data);
      }
      if (beginChunk) begin(beginChunk.name, Number(beginChunk.numChunks));
      if (beginChunk || chunk) add(beginChunk?.initialChunk ?? chunk!);
    };
  }

  read(hashes: string[]): Buffer[] {
    const sizes = hashes.map(hash => this.#sizes.get(hash) ?? invalid("This DataFrame's rows are in another session."));
    if (sizes.reduce((sum, size) => sum + size, 0) > MAX_RELATION_BYTES)
      throw new HibanaError("createDataFrame takes up to 3 GiB. Save the rows as Parquet, and read that.");
    return hashes.map(hash => fs.readFileSync(path.join(this.#folder!, hash)));
  }

  close(): void {
    this.#isClosed = true;
    if (this.#folder) fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  #store(name: string, bytes: Buffer): void {
    const hash = createHash("sha256").update(bytes).digest("hex");
    if (name !== PREFIX + hash) invalid(`The artifact ${name} was damaged on its way.`);
    if (this.#isClosed) invalid("The session has ended.");
    this.#folder ??= fs.mkdtempSync(path.join(os.tmpdir(), "hibana-connect-"));
    fs.writeFileSync(path.join(this.#folder, hash), bytes);
    this.#sizes.set(hash, bytes.length);
  }
}
