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
import type { Options } from "../sources/options.ts";
import { sourceFor } from "../sources/registry.ts";
import type { Several } from "./column.ts";
import { FileOptions } from "./file-options.ts";
import { refuseMembers } from "./refusals.ts";
import { insertInto, saveAsTable, tablePath } from "./table-writer.ts";
import type { Workspace } from "./workspace.ts";

type WriteOptions<Own> = Omit<Own, "schema" | "columns"> & {
  partitionBy?: string | string[];
  /** What an overwrite with `partitionBy` replaces: everything, or only the partitions that it writes. */
  partitionOverwriteMode?: "static" | "dynamic";
  /** The most rows in one file. 0 means no limit. */
  maxRecordsPerFile?: number;
};

/** Patterns such as `"dd/MM/yyyy"`. */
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
  async jdbc(url: string, table: string, options: JdbcWriteOptions & { mode?: WriteMode } = {}): Promise<void> {
    return this.format("jdbc").options(options).save(undefined, { url, dbtable: table });
  }

  /**
   * Saves the rows as a table of the catalog. With the option `path` it is external. An append matches columns by name.
   * @example await df.write.mode("overwrite").partitionBy("day").saveAsTable("sales.orders");
   */
  async saveAsTable(name: string, more: object = {}): Promise<void> {
    const { format: named, ...others } = more as { format?: string };
    if (named) this.format(named);
    const options = this.#takeOptions(others);
    const { format, isFormatChosen } = this.chosen;
    const saving = { rows: this.#relation, mode: this.#mode, partitionBy: this.#partitionBy, options };
    await saveAsTable(this.#workspace, tablePath(name), { ...saving, format: isFormatChosen ? format : undefined });
  }

  /**
   * Adds the rows to a table, or overwrites it. Columns are matched by position, not by name.
   * @example await df.write.insertInto("sales.orders");
   */
  async insertInto(name: string, overwrite: boolean | { overwrite?: boolean } = {}): Promise<void> {
    const options = this.#takeOptions({});
    if (this.#partitionBy.length > 0) fail("insertInto uses the table's own partitions. Leave out partitionBy().");
    const overwrites = (typeof overwrite === "boolean" ? overwrite : overwrite.overwrite) ?? this.#mode === "overwrite";
    await insertInto(this.#workspace, tablePath(name), { rows: this.#relation, overwrites, options });
  }

  /**
   * Writes in the format that `format` chose.
   * @example await df.write.format("json").save("out");
   */
  async save(given?: string | URL, more: object = {}): Promise<void> {
    const { path: named, ...options } = this.#takeOptions(more);
    const source = await sourceFor(this.chosen.format);
    if (!source.write) fail(`The format ${this.chosen.format} can be read, but not written.`);
    const request = {
      path: given ?? (named as string | undefined),
      mode: this.#mode,
      partitionBy: this.#partitionBy,
      options,
    };
    await this.#workspace.afterCommands(() => source.write!(this.#workspace, this.#relation, request));
  }

  /** The options, less those that stand for methods. */
  #takeOptions(more: object): Options {
    const { mode, partitionBy: folders, ...options } = this.options(more).chosen.options;
    if (mode) this.mode(mode as WriteMode);
    if (folders) this.partitionBy(folders as string[]);
    return options;
  }
}

refuseMembers(DataFrameWriter, {
  xml: "Use text files, with one record to a line.",
  "bucketBy sortBy clusterBy": "Use repartition, sortWithinPartitions and partitionBy.",
});
