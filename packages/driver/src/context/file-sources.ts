import type { FileSource } from "#plan";
import { badArgument, type Optional, requireInteger } from "../arguments.ts";
import { decodingOf, OptionReader, READ_OPTIONS, TEXT_OPTIONS } from "../files/check-options.ts";
import { csvInput } from "../files/csv-input.ts";
import { DriverFiles } from "../files/driver-files.ts";
import { asListing, FileInput, type TableInput } from "../files/file-input.ts";
import { JSON_OPTIONS, jsonInput } from "../files/formats/json.ts";
import { parquetInput } from "../files/formats/parquet.ts";
import type {
  CsvOptions,
  InputPath,
  JsonOptions,
  ObjectFileOptions,
  ParquetOptions,
  ReadOptions,
  TextOptions,
} from "../files/options.ts";
import { Closure } from "../lineage/closure.ts";
import type { RDD } from "../rdd/rdd.ts";
import { ContextBase } from "./base.ts";

// biome-ignore lint/suspicious/noExplicitAny: as with JSON.parse, only the caller knows what a file holds.
type Row = Record<string, any>;

const MAX_RECORD_BYTES = 2 ** 28;

/** The sources that read files. Each takes `minPartitions` in place of its options, and fails only at an action. */
export abstract class FileSources extends ContextBase {
  /**
   * The lines of text files, which may be compressed (`.gz`, `.zst`, `.bz2`, `.deflate`). A line ends with LF, CRLF or CR.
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
    const listed = given.read("classes", (subject, value) => {
      if (Array.isArray(value) && value.every(item => typeof item === "function" && item.prototype)) return value;
      throw badArgument(subject, "an array of classes", value);
    });
    const offered = [...(listed ?? []), ...DriverFiles.of(this.application).savedClasses];
    const classes =
      offered.length > 0
        ? new Closure(
            offered,
            offered.map(value => value.constructor),
          )
        : undefined;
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

  /**
   * The rows of CSV files, as objects whose values are strings or null unless a schema is given or inferred.
   * The separator and the quoting are found from the first file.
   * @example sc.csvFile("orders.csv", { header: true, inferSchema: true })
   */
  csvFile<T = Row>(path: InputPath, options?: Optional<number | CsvOptions>): RDD<T> {
    return this.#table("csvFile", csvInput(this.application, "csvFile", path, options));
  }

  /**
   * The value of each line of JSON. An integer that a number would round is a bigint.
   * @example sc.jsonFile<Event>("events/*.jsonl.gz")
   */
  jsonFile<T = Row>(path: InputPath, options?: Optional<number | JsonOptions>): RDD<T> {
    const given = new OptionReader<JsonOptions>("jsonFile", options, JSON_OPTIONS);
    return this.#table("jsonFile", jsonInput(this.application, path, given));
  }

  /**
   * The rows of Parquet files, as objects. Folders named `column=value` add their columns.
   * @example sc.parquetFile("s3://lake/orders", { columns: ["id", "total"] })
   */
  parquetFile<T = Row>(path: InputPath, options?: Optional<number | ParquetOptions>): RDD<T> {
    const given = new OptionReader<ParquetOptions>("parquetFile", options, [...READ_OPTIONS, "columns"]);
    return this.#table("parquetFile", parquetInput(this.application, path, given));
  }

  #table<T>(label: string, find: () => Promise<TableInput<FileSource>>): RDD<T> {
    return this.source(label, {
      async list() {
        const { input, source, files } = await find();
        return asListing(input.split(source, files));
      },
    });
  }

  #files<T, O extends ReadOptions>(path: InputPath, options: OptionReader<O>, source: FileSource): RDD<T> {
    const input = new FileInput(this.application, path, options);
    return this.source(options.method, { list: async () => asListing(await input.list(source)) });
  }
}
