import type { FileSink, OutputFormat, ParquetOutput } from "#plan";
import type { OutputFile } from "#storage";
import { outputWrapper, partName, stagePart } from "./staged-part.ts";
import type { FileTask, PartWriter, RecordWriter } from "./task.ts";
import { textWriter } from "./text/write-text.ts";

async function writerFor(
  sink: Exclude<OutputFormat, ParquetOutput>,
  task: FileTask,
): Promise<(output: OutputFile) => RecordWriter> {
  switch (sink.format) {
    case "text":
      return output => textWriter(output, sink.lineSep);
    case "json":
      return (await import("./json/write-json.ts")).jsonWriter.bind(null, sink);
    case "csv":
      return (await import("./csv/write-csv.ts")).csvWriter.bind(null, sink);
    case "object":
      return (await import("./binary/object-file.ts")).objectWriter.bind(null, task.classes);
    case "sequence":
      return (await import("./sequence/write-sequence.ts")).sequenceWriter.bind(null, sink);
  }
}

/** Starts the file of one attempt at one partition. Nothing is published until the driver commits its report. */
export async function openPart(sink: FileSink, task: FileTask): Promise<PartWriter> {
  if (sink.format === "parquet") return (await import("./parquet/write-parquet.ts")).parquetWriter(sink, task);
  const makeWriter = await writerFor(sink, task);
  const name = partName(sink, task.partition);
  const wrap = await outputWrapper(sink);
  const { part, output: file } = await stagePart(sink.staging, task, name);
  const output = wrap(file);
  const writer = makeWriter(output);
  return {
    write: writer.write,
    writeFlat: writer.writeFlat,
    direct: writer.direct,
    async close() {
      await writer.finish();
      await output.close();
      return { parts: [part], ...writer.report?.() };
    },
    abort: output.abort,
  };
}
