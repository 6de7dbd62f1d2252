import {
  badArgument,
  type CsvSaveOptions,
  type JsonSaveOptions,
  type ParquetSaveOptions,
  requireText,
  type TextSaveOptions,
} from "#driver";
import { fail } from "#schema";
import type { Relation } from "../model/relation.ts";
import { WRITE_MODES, type WriteMode } from "../sources/contract.ts";
import type { JdbcWriteOptions } from "../sources/jdbc/options.ts";
import { sourceFor } from "../sources/registry.ts";
import type { Several } from "./column.ts";
import { FileOptions } from "./file-options.ts";
import { refuseMembers } from "./refusals.ts";
import type { Workspace } from "./workspace.ts";

type WriteOptions<Own> = Omit<Own, "schema" | "columns"> & {
  partitionBy?: string | string[];
  /** What an overwrite with `partitionBy` replaces: everything, or only the partitions that it writes. */
  partitionOverwriteMode?: "static" | "dynamic";
  /** The most rows in one file. 0 means no limit. */
  maxRecordsPerFile?: number;
};

/** Patterns such as `"dd/MM/yyyy"`, for whole columns. */
interface TimeFormats {
  dateFormat?: string;
  timestampFormat?: string;
}

/**
 * Saves a DataFrame as a folder of part files. A write that fails leaves the path as it was.
 * @example await df.write.mode("overwrite").parquet("out");
 */
export class DataFrameWriter extends FileOptions {
  readonly #workspace: Workspace;
  readonly #relation: Relation;
  #mode: WriteMode = "error";
  #partitionBy: string[] = [];

  /** @internal */
  constructor(workspace: Workspace, relation: Relation) {
    super();
    this.#workspace = workspace;
    this.#relation = relation;
  }

  /**
   * What to do if the path exists: fail, by default; replace it; add to it; or save nothing.
   * @example df.write.mode("append")
   */
  mode(mode: WriteMode | "errorifexists"): this {
    const known = WRITE_MODES.find(each => each === String(mode).toLowerCase().replace("errorifexists", "error"));
    if (!known) throw badArgument("A write's mode", `one of "${WRITE_MODES.join('", "')}"`, mode);
    this.#mode = known;
    return this;
  }

  /**
   * Puts rows in folders named `column=value`, which a later read can skip.
   * @example df.write.partitionBy("year", "month")
   */
  partitionBy(...names: Several<string>): this {
    this.#partitionBy = names.flat().map(name => requireText("partitionBy's column", name));
    return this;
  }

  /**
   * Writes CSV.
   * @example await df.write.csv("out", { header: true });
   */
  async csv(path: string | URL, options: WriteOptions<CsvSaveOptions & TimeFormats> = {}): Promise<void> {
    return this.format("csv").save(path, options);
  }

  /**
   * Writes each row as a line of JSON, without its null fields unless `ignoreNullFields` is false.
   * @example await df.write.json("out", { compression: "gzip" });
   */
  async json(path: string | URL, options: WriteOptions<JsonSaveOptions & TimeFormats> = {}): Promise<void> {
    return this.format("json").save(path, options);
  }

  /**
   * Writes Parquet.
   * @example await df.write.parquet("out", { compression: "zstd" });
   */
  async parquet(path: string | URL, options: WriteOptions<ParquetSaveOptions> = {}): Promise<void> {
    return this.format("parquet").save(path, options);
  }

  /**
   * Writes a DataFrame of one string column as lines.
   * @example await df.select("message").write.text("out");
   */
  async text(path: string | URL, options: WriteOptions<TextSaveOptions> = {}): Promise<void> {
    return this.format("text").save(path, options);
  }

  /** Refused: hibana has no ORC. */
  async orc(path: string | URL): Promise<void> {
    return this.format("orc").save(path);
  }

  /**
   * Writes a table of PostgreSQL or MySQL, which gets all of the rows or none.
   * @example await df.write.jdbc("jdbc:postgresql://db/shop", "totals", { mode: "append", user: "etl", password });
   */
  async jdbc(
    url: string,
    table: string,
    options: JdbcWriteOptions & { mode?: WriteMode; properties?: JdbcWriteOptions } = {},
  ): Promise<void> {
    const { properties = {}, ...own } = options;
    return this.format("jdbc").options(properties).options(own).save(undefined, { url, dbtable: table });
  }

  /**
   * Writes in the format that `format` chose.
   * @example await df.write.format("json").save("out");
   */
  async save(given?: string | URL, more: object = {}): Promise<void> {
    const {
      format,
      options: { path: named, mode, partitionBy: folders, ...options },
    } = this.options(more).chosen;
    if (mode) this.mode(mode as WriteMode);
    if (folders) this.partitionBy(folders as string[]);
    const source = await sourceFor(format);
    if (!source.write) fail(`The format ${format} can be read, but not written.`);
    const path = given ?? (named as string | undefined);
    await source.write(this.#workspace, this.#relation, {
      path,
      mode: this.#mode,
      partitionBy: this.#partitionBy,
      options,
    });
  }
}

refuseMembers(DataFrameWriter, {
  xml: "Use text files, with one record to a line.",
  "bucketBy sortBy clusterBy": "Use repartition, sortWithinPartitions and partitionBy.",
});
