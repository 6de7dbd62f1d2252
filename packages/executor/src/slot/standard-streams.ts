import { Writable } from "node:stream";
import type { TaskId } from "#plan";
import { writeFully } from "../storage/files.ts";
import { taskMark } from "./console-lines.ts";

const NEWLINE = 10;

/**
 * Makes `process.stdout` and `process.stderr` block. Node's own would queue without limit under a loop that prints,
 * and deliver after the task's outcome. Gives a function that ends any line left open. `taskToMark` gives the running
 * task, if the executor could not tell its output from that of the task before.
 */
export function blockStandardStreams(taskToMark: () => TaskId | undefined): () => void {
  const midLine = new Set<number>();
  for (const [name, fd] of [
    ["stdout", 1],
    ["stderr", 2],
  ] as const) {
    let marked: TaskId | undefined;
    const stream = new Writable({
      write(chunk: Buffer, _encoding, done) {
        const task = taskToMark();
        if (task !== undefined && task !== marked) writeFully(fd, Buffer.from(taskMark(task)));
        marked = task;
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
