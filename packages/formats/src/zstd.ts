// libzstd's streaming decoder, in the WebAssembly build of zstddec. That package's own loop passes over libzstd's
// error codes and cannot wait for input, so only its compiled module is used. Its version is pinned for that.
import { ZSTDDecoder } from "zstddec/stream";
import { compiledModuleOf, HibanaError } from "#base";

interface Libzstd {
  memory: { buffer: ArrayBuffer };
  malloc(bytes: number): number;
  ZSTD_createDCtx(): number;
  /** Gives 0 at the end of a frame, and an error as its negated code. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

declare const WebAssembly: {
  instantiate(module: unknown, imports: object): Promise<{ exports: Libzstd }>;
};

const BUFFER_BYTES = 2 ** 17;

/** A `ZSTD_inBuffer` and then a `ZSTD_outBuffer`, each the three words address, size and position. */
const [INPUT_POSITION, OUTPUT_POSITION, CURSOR_BYTES] = [2, 5, 12];

const FRAME_MAGIC = 0xfd2fb528;
const SINGLE_SEGMENT = 32;
const MAX_WINDOW_LOG = 27;

const WINDOW_TOO_LARGE = 16;
const ERRORS: Record<number, string> = {
  10: "a frame is unknown",
  22: "its checksum is wrong",
  32: "it needs a dictionary",
};

const compiled = compiledModuleOf(new ZSTDDecoder());

function errorOf(code: number): Error {
  if (code !== WINDOW_TOO_LARGE) return new Error(ERRORS[code] ?? `zstd's error ${code}`);
  return new HibanaError("has a zstd window of over 128 MB. Compress it again, with --long=27 or without --long.");
}

/**
 * Compressing a pipe with `--long=31` declares a window of 2 GB, whatever the size of the data. This build takes at most
 * 128 MB, so that is declared in its place, which is the same for as long as the frame has given no more.
 */
class WindowLimit {
  /** A frame's magic number, its flags and its window (RFC 8878, section 3.1.1). */
  readonly #head = Buffer.alloc(6);
  #headBytes = 0;
  #bytesLeft = Infinity;

  narrow(input: Buffer): void {
    const head = this.#head;
    if (this.#headBytes === head.length) return;
    const count = input.copy(head, this.#headBytes);
    this.#headBytes += count;
    const hasWindow =
      this.#headBytes === head.length && head.readUInt32LE() === FRAME_MAGIC && !(head[4] & SINGLE_SEGMENT);
    const widest = (MAX_WINDOW_LOG - 10) << 3;
    if (!hasWindow || head[5] <= widest) return;
    input[count - 1] = widest;
    this.#bytesLeft = 2 ** MAX_WINDOW_LOG;
  }

  countOutput(bytes: number, endsFrame: boolean): void {
    this.#bytesLeft -= bytes;
    if (this.#bytesLeft < 0) throw errorOf(WINDOW_TOO_LARGE);
    if (endsFrame) [this.#headBytes, this.#bytesLeft] = [0, Infinity];
  }
}

export async function* expandFrames(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  // With an instance for each stream, its memory goes when it does, however it ends.
  const imports = { env: { emscripten_notify_memory_growth() {} } };
  const { exports: zstd } = await WebAssembly.instantiate(await compiled, imports);
  const context = zstd.ZSTD_createDCtx();
  const [input, output, cursors] = [BUFFER_BYTES, BUFFER_BYTES, 2 * CURSOR_BYTES].map(size => zstd.malloc(size));
  // The memory is another buffer each time that it grows.
  const words = (): Uint32Array => new Uint32Array(zstd.memory.buffer, cursors, (2 * CURSOR_BYTES) / 4);
  const limit = new WindowLimit();
  let status = 0;
  for await (const chunk of chunks) {
    // libzstd leaves a frame's last byte unread until it has given all of the frame.
    for (let read = 0; read < chunk.length; read += words()[INPUT_POSITION]) {
      const piece = chunk.subarray(read, read + BUFFER_BYTES);
      new Uint8Array(zstd.memory.buffer).set(piece, input);
      limit.narrow(Buffer.from(zstd.memory.buffer, input, piece.length));
      words().set([input, piece.length, 0, output, BUFFER_BYTES, 0]);
      status = zstd.ZSTD_decompressStream(context, cursors + CURSOR_BYTES, cursors);
      if (status < 0) throw errorOf(-status);
      limit.countOutput(words()[OUTPUT_POSITION], status === 0);
      yield new Uint8Array(zstd.memory.buffer.slice(output, output + words()[OUTPUT_POSITION]));
    }
  }
  if (status !== 0) throw new Error("unexpected end of file");
}
