import { HibanaError } from "#base";
import { requireText } from "#driver";
import { type Options, typedOptions } from "../sources/options.ts";
import { formatNamed } from "../sources/registry.ts";

/** The format and options that a reader or a writer collects. */
export abstract class FileOptions {
  #format?: string;
  #options: Options = {};

  /**
   * The format for `load` or `save`: such as csv, json, text, avro or, by default, parquet.
   * @example spark.read.format("csv").load("orders.csv")
   */
  format(name: string): this {
    this.#format = formatNamed(name);
    return this;
  }

  /**
   * Sets one option of the format.
   * @example spark.read.option("header", true).csv("orders.csv")
   */
  option(name: string, value: unknown): this {
    return this.options({ [requireText("An option's name", name)]: value });
  }

  /**
   * Sets several options.
   * @example df.write.options({ header: true, sep: ";" }).csv("out")
   */
  options(options: object): this {
    if (typeof options !== "object" || Array.isArray(options)) {
      throw new HibanaError("Options are an object, such as { header: true }. Several paths go in one array.");
    }
    this.#options = { ...this.#options, ...typedOptions(options ?? {}) };
    return this;
  }

  /** @internal */
  protected get chosen(): { format: string; isFormatChosen: boolean; options: Options } {
    return { format: this.#format ?? "parquet", isFormatChosen: this.#format !== undefined, options: this.#options };
  }
}
