import type { OutputFormat } from "#plan";
import { sessionTimeZone } from "#settings";
import { locate } from "#storage";
import type { Optional } from "../arguments.ts";
import { fitToFolder } from "../files/append.ts";
import { pathText } from "../files/check-options.ts";
import { DriverFiles } from "../files/driver-files.ts";
import type {
  CsvSaveOptions,
  JsonSaveOptions,
  ParquetSaveOptions,
  SaveOptions,
  SequenceSaveOptions,
  TextSaveOptions,
} from "../files/options.ts";
import { outputFormatOf } from "../files/output-formats.ts";
import { saveRecords } from "../files/save.ts";
import { PairActions } from "./pair-actions.ts";

/**
 * The actions that write files. Each makes a folder with a part for each partition and then `_SUCCESS`.
 * One that fails leaves the path as it was.
 */
export abstract class SaveActions<T> extends PairActions<T> {
  /**
   * Writes each record as a line of UTF-8: a string as it is, and an array or a plain object as JSON.
   * @example await lines.saveAsTextFile("out", { compression: "gzip", mode: "overwrite" });
   */
  async saveAsTextFile(path: string | URL, options?: Optional<TextSaveOptions>): Promise<void> {
    return this.#save("saveAsTextFile", "text", path, options);
  }

  /**
   * Writes each record as a line of JSON. A bigint keeps all its digits.
   * @example await events.saveAsJsonFile("s3://logs/clean");
   */
  async saveAsJsonFile(path: string | URL, options?: Optional<JsonSaveOptions>): Promise<void> {
    return this.#save("saveAsJsonFile", "json", path, options);
  }

  /**
   * Writes records of any type in hibana's own format, from which `sc.objectFile` gives them back as they were.
   * @example await model.saveAsObjectFile("model");
   */
  async saveAsObjectFile(path: string | URL, options?: Optional<SaveOptions>): Promise<void> {
    return this.#save("saveAsObjectFile", "object", path, options);
  }

  /**
   * Writes pairs as a Hadoop SequenceFile. Keys, and values, must all be strings, numbers, booleans, bytes or nulls.
   * @example await counts.saveAsSequenceFile("counts", { valueType: "long" });
   */
  async saveAsSequenceFile(path: string | URL, options?: Optional<SequenceSaveOptions>): Promise<void> {
    return this.#save("saveAsSequenceFile", "sequence", path, options);
  }

  /**
   * Writes objects, or arrays, as rows of CSV.
   * @example await orders.saveAsCsvFile("orders", { header: true });
   */
  async saveAsCsvFile(path: string | URL, options?: Optional<CsvSaveOptions>): Promise<void> {
    return this.#save("saveAsCsvFile", "csv", path, options);
  }

  /**
   * Writes objects as rows of Parquet. Every part has the same columns, inferred from all the records unless given.
   * @example await orders.saveAsParquetFile("orders", { compression: "zstd" });
   */
  async saveAsParquetFile(path: string | URL, options?: Optional<ParquetSaveOptions>): Promise<void> {
    return this.#save("saveAsParquetFile", "parquet", path, options);
  }

  #save(
    method: string,
    kind: OutputFormat["format"],
    path: string | URL,
    options: Optional<SaveOptions<string>>,
  ): Promise<void> {
    const { application } = this;
    const output = locate(pathText(method, path), process.cwd());
    const { format, mode } = outputFormatOf(method, kind, options, sessionTimeZone(application.settings));
    const noteClass = (id: string): void =>
      void DriverFiles.of(application).savedClasses.add(application.classes.prototypeOf(id));
    return this.act(method, [], async action => {
      const target = { path: output, mode };
      const fitted = await fitToFolder(application, format, target);
      return saveRecords(application, target, fitted, sink => action.run(sink), noteClass);
    });
  }
}
