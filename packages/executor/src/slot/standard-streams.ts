import { Writable } from "node:stream";
import { writeFully } from "../storage/files.ts";

const NEWLINE = 10;

/**
 * Makes `process.stdout` and `process.stderr` block. Node's own would queue without limit under a loop that prints,
 * and deliver after the task's outcome. Gives a function that ends any line left open.
 */
export function blockStandardStreams(): () => void {
  const midLine = new Set<number>();
  for (const [name, fd] of [
    ["stdout", 1],
    ["stderr", 2],
  ] as const) {
    const stream = new Writable({
      write(chunk: Buffer, _encoding, done) {
        writeFully(fd, chunk);
        if (chunk.at(-1) === NEWLINE) midLine.delete(fd);
        else if (chunk.length) midLine.add(fd);
        done();
      },
    });
    // As with Node's own, ending a pipeline into the stream must not close it for later tasks.
    stream.end = () => {
      stream.emit("finish");
      return stream;
    };
    Object.defineProperty(process, name, { value: Object.assign(stream, { fd }), configurable: true });
  }
  return () => {
    if (!midLine.size) return;
    for (const fd of midLine) writeFully(fd, Buffer.of(NEWLINE));
    midLine.clear();
  };
}
