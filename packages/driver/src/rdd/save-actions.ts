import type { OutputFormat } from "#plan";
import { locate } from "#storage";
import type { Optional } from "../arguments.ts";
import { gzipOrNone, OptionReader, pathText, SAVE_OPTIONS, saveModeOf } from "../files/check-options.ts";
import type { SaveOptions } from "../files/options.ts";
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
  async saveAsTextFile(path: string | URL, options?: Optional<SaveOptions>): Promise<void> {
    const given = new OptionReader<SaveOptions>("saveAsTextFile", options, SAVE_OPTIONS);
    return this.#save(path, given, { format: "text", compression: gzipOrNone(given) });
  }

  /**
   * Writes each record as a line of JSON. A bigint keeps all its digits.
   * @example await events.saveAsJsonFile("s3://logs/clean");
   */
  async saveAsJsonFile(path: string | URL, options?: Optional<SaveOptions>): Promise<void> {
    const given = new OptionReader<SaveOptions>("saveAsJsonFile", options, SAVE_OPTIONS);
    return this.#save(path, given, { format: "json", compression: gzipOrNone(given) });
  }

  /**
   * Writes records of any type in hibana's own format, from which `sc.objectFile` gives them back as they were.
   * @example await model.saveAsObjectFile("model");
   */
  async saveAsObjectFile(path: string | URL, options?: Optional<SaveOptions>): Promise<void> {
    const given = new OptionReader<SaveOptions>("saveAsObjectFile", options, SAVE_OPTIONS);
    return this.#save(path, given, { format: "object", compression: gzipOrNone(given) });
  }

  #save<O extends SaveOptions<string>>(
    path: string | URL,
    options: OptionReader<O>,
    format: OutputFormat,
  ): Promise<void> {
    const output = locate(pathText(options.method, path), process.cwd());
    const mode = saveModeOf(options);
    return this.act(options.method, [], action =>
      saveRecords(this.application, output, mode, format, sink => action.run(sink)),
    );
  }
}
