import { HibanaError } from "#base";
import { columnNames, type GivenCsv, type SniffedCsv, sniffCsv } from "#formats";
import type { CsvSource, FileRange, TextDecoding } from "#plan";
import {
  column,
  type DataType,
  type Field,
  type FieldSyntax,
  fieldParser,
  parseSchema,
  STRING,
  settledType,
  widerTextType,
} from "#schema";
import type { Application } from "../application/application.ts";
import { type Optional, requireInteger } from "../arguments.ts";
import { badRowsOf, decodingOf, marksOf, OptionReader, ROW_OPTIONS } from "./check-options.ts";
import { DriverFiles } from "./driver-files.ts";
import { FileInput, type TableInput, withoutFolders } from "./file-input.ts";
import type { CsvOptions, InputPath } from "./options.ts";

export const SYNTAX_OPTIONS = ["dateFormat", "timestampFormat", "timeZone"] as const;

const CSV_OPTIONS = [
  ...ROW_OPTIONS,
  ...SYNTAX_OPTIONS,
  ...(["header", "inferSchema", "schema", "sep", "delimiter", "quote", "escape", "comment", "skipRows"] as const),
  ...(["nullValue", "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "enforceSchema"] as const),
] as const;

export function syntaxOf<O extends CsvOptions>(application: Application, options: OptionReader<O>): FieldSyntax {
  const zone = options.text("timeZone") ?? application.settings["spark.sql.session.timeZone"];
  let timeZone: string;
  try {
    timeZone = new Intl.DateTimeFormat("en-US", { timeZone: zone }).resolvedOptions().timeZone ?? "UTC";
  } catch {
    throw new HibanaError(
      `${options.method} does not know the time zone "${zone}". Use a name such as "Europe/Paris".`,
    );
  }
  const syntax = {
    nullValue: options.text("nullValue") ?? "",
    dateFormat: options.text("dateFormat"),
    timestampFormat: options.text("timestampFormat"),
    timeZone,
  };
  // Making the parsers checks the patterns.
  for (const kind of ["date", "timestamp"] as const) fieldParser({ kind }, syntax);
  return syntax;
}

/** The first file that has a row speaks for all. */
async function sniffFirst(
  application: Application,
  files: FileRange[],
  decoding: TextDecoding,
  given: GivenCsv,
): Promise<SniffedCsv> {
  for (const file of files.filter(({ size }) => size > 0)) {
    const input = (await DriverFiles.of(application).fileSystemOf(file.path)).open(file);
    const sniffed = await sniffCsv(input, file, decoding, given).finally(input.close);
    if (sniffed.firstRow) return sniffed;
  }
  const { separator = ",", quote, comment, trimsStart, trimsEnd, skipRows = 0 } = given;
  return { dialect: { separator, quote, escape: given.escape ?? quote, comment, trimsStart, trimsEnd }, skipRows };
}

/** A schema may rename columns, but one that has the header's names in another order would swap their values. */
function checkOrder(columns: Field[], header: string[]): void {
  const names = header.map(name => name.toLowerCase());
  const moved = columns.find(
    ({ name }, index) => names.includes(name.toLowerCase()) && names[index] !== name.toLowerCase(),
  );
  if (!moved) return;
  throw new HibanaError(
    `The schema has ${moved.name} in another place than the header (${header.join(", ")}) does, and columns are taken ` +
      "by position. List every column in the header's order, or ignore the header's names with { enforceSchema: true }.",
  );
}

/** Checks the options at once, and gives the function that reads the files' header and infers their types. */
export function csvInput(
  application: Application,
  method: string,
  path: InputPath,
  rawOptions: Optional<number | CsvOptions>,
  schema?: Field[],
): () => Promise<TableInput<CsvSource>> {
  const options = new OptionReader<CsvOptions>(method, rawOptions, CSV_OPTIONS);
  const input = new FileInput(application, path, options);
  const syntax = syntaxOf(application, options);
  const given: GivenCsv = {
    ...marksOf(options),
    comment: options.character("comment") ?? "",
    trimsStart: options.flag("ignoreLeadingWhiteSpace"),
    trimsEnd: options.flag("ignoreTrailingWhiteSpace"),
    skipRows: options.read("skipRows", (subject, value) => requireInteger(subject, value, 0)),
    hasHeader: options.flag("header"),
    nullValue: syntax.nullValue,
    isStrict: options.text("mode") === undefined,
  };
  const common = {
    format: "csv",
    decoding: decodingOf(options),
    syntax,
    badRows: badRowsOf(options),
    allowsRagged: given.isStrict,
    multiLine: options.flag("multiLine"),
    hasHeader: given.hasHeader,
  } as const;
  const isDdl = typeof options.given.schema === "string";
  const typed = schema ?? (isDdl ? parseSchema(options.text("schema")!) : undefined);
  const names = isDdl ? undefined : options.names("schema");
  const [infers, checksHeaders] = [
    options.flag("inferSchema") && !typed,
    given.hasHeader && !options.flag("enforceSchema"),
  ];
  for (const { type } of typed ?? []) fieldParser(type, common.syntax);

  return async () => {
    const { files, folderColumns } = await input.find("csv");
    const { dialect, skipRows, firstRow = [] } = await sniffFirst(application, files, common.decoding, given);
    const untyped = (names ?? columnNames(firstRow, given.hasHeader)).map((name): Field => column(name, STRING));
    const headerNames = checksHeaders ? firstRow : undefined;
    const source: CsvSource = {
      ...common,
      dialect,
      skipRows,
      headerNames,
      columns: typed ? withoutFolders(typed, folderColumns) : untyped,
      folderColumns,
    };
    if (headerNames && (typed || names)) checkOrder(source.columns, headerNames);
    if (infers) {
      const guesses = await input.collect<DataType[]>({ ...source, infersTypes: true }, files);
      source.columns = untyped.map(({ name }, index) => ({
        name,
        nullable: true,
        type: settledType(guesses.map(types => types[index]).reduce(widerTextType, { kind: "null" })),
      }));
    }
    return { input, files, source };
  };
}
