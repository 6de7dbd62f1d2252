import {
  type CsvOptions,
  type InputPath,
  type JsonTableOptions,
  pathTexts,
  RDD,
  type ReadOptions,
  requireText,
  type TextOptions,
} from "#driver";
import { type Field, fail } from "#schema";
import { openTable } from "../catalog/contents.ts";
import { CallSite } from "../errors.ts";
import { Deferred } from "../model/deferred.ts";
import type { Relation } from "../model/relation.ts";
import type { JdbcReadOptions } from "../sources/jdbc/options.ts";
import { sourceFor } from "../sources/registry.ts";
import { FileOptions } from "./file-options.ts";
import { DataFrame } from "./frame/data-frame.ts";
import { fromJsonTexts } from "./json-texts.ts";
import { refuseMembers } from "./refusals.ts";
import { StructType } from "./schema.ts";
import { asText, tablePath } from "./table-writer.ts";
import type { Workspace } from "./workspace.ts";

type WithSchema<Options> = Options | (Omit<Options, "schema"> & { schema?: string | StructType });

/**
 * Makes DataFrames of files. Folders named `column=value` add columns. Nothing is read until an action.
 * @example spark.read.csv("orders.csv", { header: true, inferSchema: true })
 */
export class DataFrameReader extends FileOptions {
  readonly #workspace: Workspace;
  #fields?: Field[];

  /** @internal */
  constructor(workspace: Workspace, fields?: Field[]) {
    super();
    this.#workspace = workspace;
    this.#fields = fields;
  }

  /**
   * The columns, so that they need not be inferred.
   * @example spark.read.schema("id long, name string").json("people")
   */
  schema(schema: string | StructType): this {
    this.#fields = StructType.fieldsOf("read", schema);
    return this;
  }

  /**
   * Reads CSV, with the options of `sc.csvFile`.
   * @example spark.read.csv("orders.csv", { header: true })
   */
  csv(path: InputPath, options: WithSchema<CsvOptions> = {}): DataFrame {
    return this.format("csv").load(path, options);
  }

  /**
   * Reads a JSON object from each line of files, or from each string of an RDD. The columns are the fields of them all, sorted by name.
   * @example spark.read.json("s3://logs/2027-*")
   */
  json(path: InputPath | RDD<string>, options: WithSchema<JsonTableOptions> = {}): DataFrame {
    if (!(path instanceof RDD)) return this.format("json").load(path, options);
    const { schema, ...others } = this.options(options).chosen.options;
    if (schema) this.schema(schema as string);
    return new DataFrame(this.#workspace, fromJsonTexts(this.#workspace, path, others, this.#fields));
  }

  /**
   * Reads Parquet: only the columns, row groups and folders that a query needs.
   * @example spark.read.parquet("orders")
   */
  parquet(path: InputPath, options: WithSchema<ReadOptions> = {}): DataFrame {
    return this.format("parquet").load(path, options);
  }

  /**
   * Reads lines, into a column named `value`.
   * @example spark.read.text("book.txt")
   */
  text(path: InputPath, options: TextOptions = {}): DataFrame {
    return this.format("text").load(path, options);
  }

  /** Refused: hibana has no ORC. */
  orc(path: InputPath): DataFrame {
    return this.format("orc").load(path);
  }

  /**
   * Reads a table of PostgreSQL or MySQL: only the columns and rows that a query needs.
   * @example spark.read.jdbc("jdbc:postgresql://db/shop", "orders", { user: "etl", password })
   */
  jdbc(url: string, table: string, options: JdbcReadOptions = {}): DataFrame {
    return this.format("jdbc").options(options).load(undefined, { url, dbtable: table });
  }

  /**
   * Reads a table or a view of the catalog. Options, such as a Delta table's `versionAsOf`, are added to the table's own.
   * @example spark.read.table("sales.orders")
   */
  table(name: string): DataFrame {
    const workspace = this.#workspace;
    const path = workspace.temporaryView([requireText("A table's name", name)]) ? [name] : tablePath(name);
    const { options } = this.chosen;
    if (this.#fields) fail("A table has its own schema. Leave out schema().");
    if (Object.keys(options).length > 0) {
      const source = new Deferred(async () => {
        const table = await workspace.tableAt(path, "a read with options");
        return openTable(workspace, { ...table, options: { ...table.options, ...asText(options) } });
      });
      return new DataFrame(workspace, { kind: "alias", input: { kind: "source", source }, name: path.at(-1) });
    }
    return new DataFrame(workspace, { ...workspace.scoped({ kind: "table", path }), at: new CallSite("table") });
  }

  /**
   * Reads files of the format that `format` chose.
   * @example spark.read.format("json").load("events")
   */
  load(path?: InputPath, more: object = {}): DataFrame {
    const {
      format,
      options: { path: named, schema, ...options },
    } = this.options(more).chosen;
    const given = path ?? (named as string | undefined);
    const paths = given === undefined ? [] : pathTexts(`read.${format}`, given);
    // A list of names is an option of the CSV reader.
    if (Array.isArray(schema)) options.schema = schema;
    else if (schema) this.schema(schema as string);
    const [workspace, fields] = [this.#workspace, this.#fields];
    const relist = (): Relation => ({
      kind: "source",
      source: new Deferred(async () => (await sourceFor(format)).open(workspace, { paths, options, fields })),
      relist,
    });
    return new DataFrame(workspace, relist());
  }
}

refuseMembers(DataFrameReader, { xml: "Use text files, with one record to a line." });
