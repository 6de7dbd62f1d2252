import { HibanaError } from "#base";
import { canSplit, codecOf, folderColumnsOf, readableOf } from "#formats";
import type { FileRange, FileSource, FileSplit, ListedFile } from "#plan";
import type { Field } from "#schema";
import { sessionTimeZone } from "#settings";
import type { ListOptions } from "#storage";
import { collectAction } from "../application/action.ts";
import type { Application } from "../application/application.ts";
import { optionalPartitionCount } from "../arguments.ts";
import { type Listing, listed } from "../lineage/sources.ts";
import { type OptionReader, pathText, pathTexts } from "./check-options.ts";
import { DriverFiles } from "./driver-files.ts";
import { modifiedFilter } from "./modified-filter.ts";
import type { CsvOptions, InputPath, ReadOptions } from "./options.ts";
import { planSplits } from "./splits.ts";

/** A source whose files have been found and cut. */
export interface ListedInput<Source extends FileSource = FileSource> {
  source: Source;
  splits: FileSplit[];
}

/** A source of rows whose files have been found, but not yet cut. */
export interface TableInput<Source extends FileSource> {
  input: Pick<FileInput, "split" | "collect">;
  files: FileRange[];
  source: Source;
}

export function asListing({ source, splits }: ListedInput): Listing {
  return { operator: { kind: "files", source }, splits: splits.map(split => ({ kind: "files", split })) };
}

/** An archive or a binary format has a header even with no records, so no bytes at all means a failed write or copy. */
function refuseEmpty({ path, size }: FileRange, format: FileSource["format"]): void {
  const { hasHeader, ignoresExtension } = readableOf({ format });
  if (size > 0 || ignoresExtension) return;
  const kind = hasHeader ? format : codecOf(path);
  if (!kind) return;
  throw new HibanaError(
    `${path} is cut short: it has 0 bytes, which no ${kind} file has. Fetch it again, or, if it is meant to hold ` +
      "nothing, remove it or leave it out of the path.",
  );
}

/** The paths of a source. They are checked at once, and listed only when an action needs them. */
export class FileInput<O extends ReadOptions = ReadOptions> {
  readonly application: Application;
  readonly paths: string[];
  readonly #workingFolder = process.cwd();
  readonly #minPartitions: number | undefined;
  readonly #isRecursive: boolean;
  readonly #choice: Pick<ListOptions, "basePath" | "nameFilter">;
  readonly #timeZone: () => string;
  readonly #isInTime: (file: ListedFile) => boolean;

  constructor(application: Application, paths: InputPath, options: OptionReader<O>) {
    this.application = application;
    this.paths = pathTexts(options.method, paths);
    this.#minPartitions = optionalPartitionCount(options.method, options.given.minPartitions);
    this.#isRecursive = options.flag("recursiveFileLookup");
    this.#choice = {
      basePath: options.read("basePath", (_, path) => pathText(options.method, path)),
      nameFilter: options.text("pathGlobFilter"),
    };
    this.#timeZone = () => (options.given as CsvOptions).timeZone ?? sessionTimeZone(application.settings);
    this.#isInTime = modifiedFilter(options, this.#timeZone);
  }

  /** Each range is a whole file. With a `schema`, even an empty one, `column=value` folders give columns. */
  async find(format: FileSource["format"], schema?: Field[]): Promise<{ files: FileRange[]; folderColumns: Field[] }> {
    const subfolders = this.#isRecursive ? "all" : schema ? "partitions" : "none";
    const all = await DriverFiles.of(this.application).list(this.paths, {
      ...this.#choice,
      subfolders,
      workingFolder: this.#workingFolder,
    });
    // Old files count for the folder columns, so that a table has the same ones whichever of its files are new.
    const { columns, values } = folderColumnsOf(all, schema ?? [], this.#timeZone);
    const files = all
      .map(({ file }, i) => ({ ...file, start: 0, end: file.size, folderValues: values[i] }))
      .filter(this.#isInTime);
    for (const file of files) refuseEmpty(file, format);
    return { files, folderColumns: columns };
  }

  split<Source extends FileSource>(source: Source, files: FileRange[]): ListedInput<Source> {
    const { defaultParallelism, settings } = this.application;
    // As in Spark, a small table is one partition, and any other small file two.
    const usual = "folderColumns" in source ? 1 : Math.min(defaultParallelism, 2);
    const splits = planSplits(files, {
      minPartitions: this.#minPartitions ?? usual,
      isGiven: this.#minPartitions !== undefined,
      cores: defaultParallelism,
      maxBytes: settings["spark.files.maxPartitionBytes"],
      canSplit: file => canSplit(source, file),
    });
    return { source, splits };
  }

  /** Runs a job over the files, as inferring their types does. */
  collect<T>(source: FileSource, files: FileRange[]): Promise<T[]> {
    const list = async (): Promise<Listing> => asListing(this.split(source, files));
    return collectAction("inferSchema", listed(this.application, "inferSchema", { list }));
  }

  /** For a source that needs nothing from its files. */
  async list<Source extends FileSource>(source: Source): Promise<ListedInput<Source>> {
    return this.split(source, (await this.find(source.format)).files);
  }
}
