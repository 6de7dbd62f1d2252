// How a query is written in the text formats.

import { HibanaError } from "#base";
import type { TextOutput } from "#plan";
import { quoteText } from "#schema";
import type { Copying, Selected, Staged } from "../format.ts";
import { outputWrapper } from "../staged-part.ts";
import type { FileTask } from "../task.ts";
import { stageFile } from "./copy-out.ts";

type TextSink = Staged<Omit<TextOutput, "format">>;

/** Fields are written just as they are. With an encoding, the file is compressed once it has been encoded. */
export async function copyText(sink: TextSink, { select, options }: Copying, task: FileTask): Promise<Copying> {
  const wrap = sink.encoding ? await outputWrapper(sink) : undefined;
  const lineSep = sink.lineSep ? `, NEW_LINE ${quoteText(sink.lineSep)}` : "";
  return {
    select,
    options: `FORMAT csv, QUOTE '', ESCAPE '', COMPRESSION ${wrap ? "none" : sink.compression}${lineSep}, ${options}`,
    stage: (file, name, index) => stageFile(file, sink.staging, task, name, index, wrap),
  };
}

export function copyLines(sink: TextSink, fields: Selected[], task: FileTask): Promise<Copying> {
  if (fields.length !== 1 || fields[0].type.kind !== "string") {
    throw new HibanaError("A text file holds one column of strings. Select one, or join several with concat_ws.");
  }
  return copyText(sink, { select: `${fields[0].sql} AS line`, options: "HEADER false" }, task);
}
