import {
  badArgument,
  type CsvSaveOptions,
  type JsonSaveOptions,
  type ParquetSaveOptions,
  pathText,
  requireText,
  type TextSaveOptions,
} from "#driver";
import { fail, sameName, suggest } from "#schema";
import { APPLICATION_SETTINGS, parseSetting, type Setting, type Settings } from "#settings";
import type { FileFormat, Output } from "../execution/contract.ts";
import { alias, call, literal, ordinal } from "../model/expression.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { Several } from "./column.ts";
import { FileOptions, type Options, takeOption } from "./file-options.ts";
import type { Workspace } from "./workspace.ts";

type WriteOptions<Own> = Omit<Own, "schema" | "columns"> & {
  partitionBy?: string | string[];
  /** What an overwrite with `partitionBy` replaces: everything, or only the partitions that it writes. */
  partitionOverwriteMode?: "static" | "dynamic";
  /** The most rows in one file. 0 means no limit. */
  maxRecordsPerFile?: number;
};

const MODES = ["error", "overwrite", "append", "ignore"] as const;

type Mode = (typeof MODES)[number];

/** Patterns such as `"dd/MM/yyyy"`, for whole columns. */
interface TimeFormats {
  dateFormat?: string;
  timestampFormat?: string;
}

const repeatedIn = (names: string[]): string | undefined =>
  names.find((name, i) => names.findIndex(other => sameName(name, other)) !== i);

/** `patterns` are by the kind of type. The columns of `folders` are left as they are. */
function withTimesAsText(relation: Relation, patterns: Record<string, unknown>, folders: string[]): Relation {
  return derive(relation, input =>
    select(
      input.relation,
      input.fields.map(({ name, type }, i) => {
        const pattern = folders.some(folder => sameName(folder, name)) ? undefined : patterns[type.kind];
        return pattern ? alias(call("date_format", ordinal(i), literal(pattern)), name) : ordinal(i);
      }),
    ),
  );
}

/**
 * Saves a DataFrame as a folder of part files. A write that fails leaves the path as it was.
 * @example await df.write.mode("overwrite").parquet("out");
 */
export class DataFrameWriter extends FileOptions {
  readonly #workspace: Workspace;
  readonly #relation: Relation;
  #mode: Mode = "error";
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
  mode(mode: Mode | "errorifexists"): this {
    const known = MODES.find(each => each === String(mode).toLowerCase().replace("errorifexists", "error"));
    if (!known) throw badArgument("A write's mode", `one of "${MODES.join('", "')}"`, mode);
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

  /** Takes from `options` what the session's settings may say too. */
  #layout(format: FileFormat, options: Options): Pick<Output, "mode" | "maxRecordsPerFile"> {
    const { settings } = this.#workspace.context.application;
    const choose = <Key extends keyof Settings>(name: string, key: Key): Settings[Key] => {
      const given = takeOption(options, name);
      if (given === undefined) return settings[key];
      return parseSetting(APPLICATION_SETTINGS[key] as Setting, String(given), `The option ${name}`) as Settings[Key];
    };
    if (format === "parquet") {
      options.compression = takeOption(options, "compression") ?? settings["spark.sql.parquet.compression.codec"];
    }
    const isDynamic = choose("partitionOverwriteMode", "spark.sql.sources.partitionOverwriteMode") === "dynamic";
    const replacesPartitions = isDynamic && this.#mode === "overwrite" && this.#partitionBy.length > 0;
    return {
      mode: replacesPartitions ? "overwrite-partitions" : this.#mode,
      maxRecordsPerFile: choose("maxRecordsPerFile", "spark.sql.files.maxRecordsPerFile"),
    };
  }

  /**
   * Writes in the format that `format` chose.
   * @example await df.write.format("json").save("out");
   */
  async save(given?: string | URL, more: object = {}): Promise<void> {
    const {
      format,
      options: { path: named, mode, partitionBy: folders, dateFormat, timestampFormat, ...options },
    } = this.options(more).chosen;
    if (mode) this.mode(mode as Mode);
    if (folders) this.partitionBy(folders as string[]);
    const label = `write.${format}`;
    if (format === "parquet" && (dateFormat || timestampFormat))
      fail("Parquet keeps dates and timestamps as they are, so it takes no format for them.");
    const wanted = this.#partitionBy;
    const output = {
      format,
      path: pathText(label, given ?? (named as string)),
      ...this.#layout(format, options),
      options,
    };
    const relation = withTimesAsText(this.#relation, { date: dateFormat, timestamp: timestampFormat }, wanted);
    const { fields } = await this.#workspace.lower(relation);
    const names = fields.map(({ name }) => name);
    const [repeated, repeatedFolder] = [names, wanted].map(repeatedIn);
    if (repeatedFolder !== undefined) fail(`partitionBy names \`${repeatedFolder}\` twice. Name each column once.`);
    if (repeated !== undefined)
      fail(`Two columns are named \`${repeated}\`, so they cannot be written. Rename or drop one.`);
    const partitionBy = wanted.map(
      name =>
        names.find(other => sameName(name, other)) ??
        fail(`There is no column \`${name}\` to partition by.${suggest(name, names)}`),
    );
    const keepsNulls = Object.entries(options).some(
      ([name, value]) => sameName(name, "ignoreNullFields") && value === false,
    );
    const query = await this.#workspace.lower(relation, { format, partitionBy, keepsNulls });
    const folderTypes = partitionBy.map(name => fields[names.indexOf(name)].type);
    await this.#workspace.execution.write(label, query, { ...output, partitionBy, folderTypes });
  }
}
