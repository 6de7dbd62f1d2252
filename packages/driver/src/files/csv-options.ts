// The options of a CSV source, checked.

import { HibanaError } from "#base";
import type { GivenCsv } from "#formats";
import {
  type DecimalMark,
  type Field,
  type FieldSyntax,
  fieldParser,
  parseSchema,
  sameName,
  timeZoneNamed,
} from "#schema";
import { sessionTimeZone } from "#settings";
import type { Application } from "../application/application.ts";
import { badArgument, requireInteger } from "../arguments.ts";
import { lineSepOf, marksOf, type OptionReader, ROW_OPTIONS } from "./check-options.ts";
import type { CsvOptions } from "./options.ts";

type Options = OptionReader<CsvOptions>;

export const SYNTAX_OPTIONS = ["dateFormat", "timestampFormat", "timestampNTZFormat", "timeZone"] as const;

export const CSV_OPTIONS: readonly (keyof CsvOptions)[] = [
  ...ROW_OPTIONS,
  ...SYNTAX_OPTIONS,
  ...(["header", "headerRows", "skipRows", "skipFooter", "comment", "sep", "delimiter", "quote", "escape"] as const),
  ...(["schema", "inferSchema", "enforceSchema", "preferDate", "samplingRatio", "columnNameOfCorruptRecord"] as const),
  ...(["nullValue", "emptyValue", "nanValue", "positiveInf", "negativeInf", "locale"] as const),
  ...(["ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace"] as const),
];

function decimalMarkOf(subject: string, locale: string): DecimalMark {
  try {
    const [known] = Intl.NumberFormat.supportedLocalesOf(locale.replace("_", "-"));
    const mark = known && new Intl.NumberFormat(known, { numberingSystem: "latn" }).format(0.5)[1];
    if (mark === "." || mark === ",") return mark;
  } catch {
    // It is no language tag.
  }
  throw badArgument(subject, 'a language tag such as "en-US" or "de-DE"', locale);
}

export function syntaxOf<O extends CsvOptions>(application: Application, options: OptionReader<O>): FieldSyntax {
  const timeZone = options.text("timeZone") ?? sessionTimeZone(application.settings);
  if (!timeZoneNamed(timeZone)) {
    throw new HibanaError(
      `${options.method} does not know the time zone "${timeZone}". Use a name such as "Europe/Paris".`,
    );
  }
  const spellings = { nanValue: "NaN", positiveInf: "Infinity", negativeInf: "-Infinity" } as const;
  const syntax: FieldSyntax = {
    nullValue: options.text("nullValue") ?? "",
    dateFormat: options.text("dateFormat"),
    timestampFormat: options.text("timestampFormat"),
    timestampNTZFormat: options.text("timestampNTZFormat"),
    timeZone,
    decimalMark: options.read("locale", decimalMarkOf),
    specialNumbers: (Object.keys(spellings) as (keyof typeof spellings)[]).flatMap(name => {
      const text = options.text(name);
      return text === undefined ? [] : [[text, spellings[name]]];
    }),
  };
  // Making the parsers checks the patterns.
  for (const kind of ["date", "timestamp", "timestamp_ntz"] as const) fieldParser({ kind }, syntax);
  return syntax;
}

export const countOf = (options: Options, name: "skipRows" | "skipFooter" | "headerRows"): number | undefined =>
  options.read(name, (subject, value) => requireInteger(subject, value, name === "headerRows" ? 1 : 0));

export function givenCsvOf(options: Options, infers: boolean): GivenCsv {
  const headerRows = countOf(options, "headerRows");
  const hasHeader = options.flagIfGiven("header") ?? headerRows !== undefined;
  if (headerRows !== undefined && !hasHeader) {
    throw new HibanaError(`${options.method} got headerRows for a file with no header. Use skipRows.`);
  }
  return {
    ...marksOf(options),
    lineSep: lineSepOf(options),
    comment: options.character("comment") ?? "",
    trimsStart: options.flagIfGiven("ignoreLeadingWhiteSpace"),
    trimsEnd: options.flagIfGiven("ignoreTrailingWhiteSpace"),
    findsSpacing: infers,
    skipRows: countOf(options, "skipRows"),
    hasHeader,
    headerRows,
    nullValue: options.text("nullValue") ?? "",
    isStrict: options.text("mode") === undefined,
  };
}

export function samplingRatioOf<O extends Pick<CsvOptions, "samplingRatio">>(options: OptionReader<O>): number {
  const ratio = options.read("samplingRatio", (subject, value) => {
    if (Number(value) > 0 && Number(value) <= 1) return Number(value);
    throw badArgument(subject, "above 0 and at most 1", value);
  });
  return ratio ?? 1;
}

/** The columns with their types, if they are given. As in Spark, any may hold nulls, whatever the schema says. */
export function typedColumnsOf(options: Options, syntax: FieldSyntax, schema?: Field[]): Field[] | undefined {
  const { schema: ddl } = options.given;
  if (!schema && typeof ddl === "string" && ddl.split(",").some(part => /^\s*[\p{L}_]+\s*$/u.test(part))) {
    throw badArgument(
      `${options.method}'s schema`,
      'DDL with a type for each name, as in "id INT", or an array of names',
      ddl,
    );
  }
  const columns = schema ?? (typeof ddl === "string" ? parseSchema(ddl) : undefined);
  return columns?.map(({ name, type }, index) => {
    // The fields of an RDD's records may differ only in case.
    const isSame = (other: Field): boolean => (schema ? sameName(other.name, name) : other.name === name);
    if (columns.findIndex(isSame) !== index) {
      throw new HibanaError(`${options.method}'s schema has two columns named ${name}. Rename one.`);
    }
    fieldParser(type, syntax);
    return { name, type, nullable: true };
  });
}
