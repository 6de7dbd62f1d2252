import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { type OutputFile, streamedOutput } from "#storage";

export function gzipped(output: OutputFile): OutputFile {
  return streamedOutput(async body => {
    try {
      await pipeline(body, createGzip({ chunkSize: 2 ** 18 }), async chunks => {
        for await (const chunk of chunks) await output.write(chunk);
      });
      await output.close();
    } catch (error) {
      await output.abort();
      throw error;
    }
  });
}
