import type { SequenceOutput } from "#plan";
import type { Readable, Writable } from "../format.ts";
import { streamedPart } from "../staged-part.ts";

export const SEQUENCE: Readable<unknown> & Writable<SequenceOutput> = {
  hasHeader: true,
  canSplit: () => true,
  async reader() {
    const { readSequence, readsAtOnce } = await import("./read-sequence.ts");
    return { read: readSequence, isSynchronous: readsAtOnce };
  },
  extension: () => "",
  async openPart(sink, task, name) {
    const { sequenceWriter } = await import("./write-sequence.ts");
    // It is compressed within.
    return streamedPart({ staging: sink.staging, compression: "none" }, task, name, output =>
      sequenceWriter(sink, output),
    );
  },
};
