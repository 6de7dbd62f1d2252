import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { type OutputFile, streamedOutput, writeWhole } from "#storage";

export function gzipped(output: OutputFile): OutputFile {
  const send = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of chunks) await output.write(chunk);
  };
  return streamedOutput(body => writeWhole(output, () => pipeline(body, createGzip({ chunkSize: 2 ** 18 }), send)));
}
