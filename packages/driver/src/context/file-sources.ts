import type { FileSource } from "#plan";
import { badArgument, type Optional, requireInteger } from "../arguments.ts";
import { decodingOf, OptionReader, READ_OPTIONS, TEXT_OPTIONS } from "../files/check-options.ts";
import { asListing, FileInput } from "../files/file-input.ts";
import type { InputPath, ObjectFileOptions, ReadOptions, TextOptions } from "../files/options.ts";
import { Closure } from "../lineage/closure.ts";
import type { RDD } from "../rdd/rdd.ts";
import { ContextBase } from "./base.ts";

const MAX_RECORD_BYTES = 2 ** 28;

/** The sources that read files. Each takes `minPartitions` in place of its options, and fails only at an action. */
export abstract class FileSources extends ContextBase {
  /**
   * The lines of text files, which may be compressed (`.gz`, `.zst`, `.bz2`). A line ends with LF, CRLF or CR.
   * @example sc.textFile("logs/2027-*.log.gz")
   */
  textFile(path: InputPath, options?: Optional<number | TextOptions>): RDD<string> {
    const given = new OptionReader<TextOptions>("textFile", options, TEXT_OPTIONS);
    return this.#files(path, given, { format: "text", decoding: decodingOf(given) });
  }

  /**
   * A pair of each file's path and all its text.
   * @example sc.wholeTextFiles("articles").mapValues(text => text.length)
   */
  wholeTextFiles(path: InputPath, options?: Optional<number | TextOptions>): RDD<[string, string]> {
    const given = new OptionReader<TextOptions>("wholeTextFiles", options, TEXT_OPTIONS);
    return this.#files(path, given, { format: "wholeText", decoding: decodingOf(given) });
  }

  /**
   * A pair of each file's path and its bytes, just as they are stored.
   * @example sc.binaryFiles("photos/*.jpg").mapValues(bytes => bytes.length)
   */
  binaryFiles(path: InputPath, options?: Optional<number | ReadOptions>): RDD<[string, Buffer]> {
    return this.#files(path, new OptionReader<ReadOptions>("binaryFiles", options, READ_OPTIONS), { format: "binary" });
  }

  /**
   * The records of files that are made of records of `recordLength` bytes each.
   * @example sc.binaryRecords("samples.f64", 8).map(bytes => bytes.readDoubleLE(0))
   */
  binaryRecords(path: InputPath, recordLength: number, options?: Optional<number | ReadOptions>): RDD<Buffer> {
    const recordBytes = requireInteger("binaryRecords's record length", recordLength, 1, MAX_RECORD_BYTES);
    const given = new OptionReader<ReadOptions>("binaryRecords", options, READ_OPTIONS);
    return this.#files(path, given, { format: "binaryRecords", recordBytes });
  }

  /**
   * The records that `saveAsObjectFile` wrote, in this program or an earlier one. List the classes of any instances.
   * @example sc.objectFile<Point>("points", { classes: [Point] })
   */
  objectFile<T = unknown>(path: InputPath, options?: Optional<number | ObjectFileOptions>): RDD<T> {
    const given = new OptionReader<ObjectFileOptions>("objectFile", options, [...READ_OPTIONS, "classes"]);
    const classes = given.read("classes", (subject, value) => {
      if (Array.isArray(value) && value.every(item => typeof item === "function" && item.prototype)) {
        return new Closure([...value], value);
      }
      throw badArgument(subject, "an array of classes", value);
    });
    const input = new FileInput(this.application, path, given);
    return this.source("objectFile", {
      closures: classes && [classes],
      list: async () => ({
        splits: asListing(await input.list({ format: "object" })).splits,
        operator: () => ({ kind: "files", source: { format: "object", classes: classes?.shipped } }),
      }),
    });
  }

  /**
   * The pairs of Hadoop SequenceFiles whose keys and values are text, numbers, booleans, bytes or nulls.
   * @example sc.sequenceFile<string, number>("counts")
   */
  sequenceFile<K = unknown, V = unknown>(path: InputPath, options?: Optional<number | ReadOptions>): RDD<[K, V]> {
    const given = new OptionReader<ReadOptions>("sequenceFile", options, READ_OPTIONS);
    return this.#files(path, given, { format: "sequence" });
  }

  #files<T, O extends ReadOptions>(path: InputPath, options: OptionReader<O>, source: FileSource): RDD<T> {
    const input = new FileInput(this.application, path, options);
    return this.source(options.method, { list: async () => asListing(await input.list(source)) });
  }
}
