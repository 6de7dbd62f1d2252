import { HibanaError } from "#base";
import { columnNames, inferColumns, type RangeEvidence, withoutFolders } from "#formats";
import type { CsvSource, FileRange } from "#plan";
import { column, type Field, STRING, sameName, settledType, TIMESTAMP } from "#schema";
import type { Application } from "../application/application.ts";
import type { Optional } from "../arguments.ts";
import { badRowsOf, decodingOf, OptionReader } from "./check-options.ts";
import { CSV_OPTIONS, countOf, givenCsvOf, samplingRatioOf, syntaxOf, typedColumnsOf } from "./csv-options.ts";
import { FileInput, type TableInput } from "./file-input.ts";
import type { CsvOptions, InputPath } from "./options.ts";
import { sniffFirst } from "./sniff-first.ts";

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

/** The place of the schema's column for the text of bad rows. One that the files' header names is an ordinary column. */
function corruptPlace(columns: Field[], name: string, header: string[]): number | undefined {
  const place = columns.findIndex(column => sameName(column.name, name));
  if (place < 0 || header.some(own => sameName(own, name))) return undefined;
  if (columns[place].type.kind === "string") return place;
  throw new HibanaError(`The column ${name} holds the text of bad rows, so its type must be STRING.`);
}

async function withInferredTypes(
  input: FileInput<CsvOptions>,
  files: FileRange[],
  source: CsvSource,
  prefersDate: boolean,
): Promise<CsvSource> {
  const evidence = await input.collect<RangeEvidence>({ ...source, infersTypes: true }, files);
  const inferred = inferColumns(evidence, source.columns.length, source.dialect.separator);
  const [paths, warn] = [input.paths.join(", "), (message: string) => input.application.log.write("WARN", message)];
  const emptyRows = evidence.reduce((sum, range) => sum + range.emptyRows, 0);
  if (emptyRows > 0) {
    warn(
      `Lines of bare separators are rows of nulls, and ${paths} has ${emptyRows}. If they are no data, filter them out.`,
    );
  }
  const columnSyntax = inferred.map(({ syntax }) => syntax);
  const columns = source.columns.map(({ name }, index) => {
    const { type, syntax, doubt } = inferred[index];
    if (doubt) warn(`The column ${name} of ${paths} stays text: ${doubt}`);
    if (type.kind !== "date" || prefersDate) return column(name, settledType(type));
    columnSyntax[index] = { timestampFormat: (syntax ?? source.syntax).dateFormat };
    return column(name, TIMESTAMP);
  });
  // A separator at the end of every line makes a column with no name and no values.
  const isSpare = (index: number): boolean =>
    source.headerNames?.[index] === "" && inferred[index].type.kind === "null";
  while (source.allowsRagged && columns.length > 1 && isSpare(columns.length - 1)) columns.pop();
  return { ...source, columns, columnSyntax };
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
  const typed = typedColumnsOf(options, syntax, schema);
  const names = typeof options.given.schema === "string" ? undefined : options.names("schema");
  const infers = options.flag("inferSchema") && !typed;
  const given = givenCsvOf(options, infers);
  const common = {
    format: "csv",
    decoding: decodingOf(options),
    syntax,
    badRows: badRowsOf(options),
    allowsRagged: given.isStrict,
    multiLine: options.flag("multiLine"),
    hasHeader: given.hasHeader,
    extraHeaderRows: (given.headerRows ?? 1) - 1,
    skipFooter: countOf(options, "skipFooter"),
    emptyValue: options.text("emptyValue"),
  } as const;
  const corruptName = options.text("columnNameOfCorruptRecord") ?? "_corrupt_record";
  const prefersDate = options.flagIfGiven("preferDate") ?? true;
  const checksHeaders = given.hasHeader && !options.flag("enforceSchema");
  const checksFooters = given.isStrict && common.skipFooter === undefined && (given.hasHeader || infers);
  // Inference reads every row, so that no later one can fail to fit. The ratio is only checked.
  samplingRatioOf(options);

  return async () => {
    const { files, folderColumns } = await input.find("csv", typed ?? []);
    const { firstRow = [], figureColumns, ...layout } = await sniffFirst(application, files, common.decoding, given);
    const header = given.hasHeader ? firstRow : [];
    const onlyInFolders = folderColumns.filter(({ name }) => !header.some(own => sameName(own, name)));
    const columns = typed
      ? withoutFolders(typed, typed.length === header.length ? onlyInFolders : folderColumns)
      : (names ?? columnNames(firstRow, given.hasHeader)).map(name => column(name, STRING));
    const corruptColumn = typed && corruptPlace(columns, corruptName, header);
    const source: CsvSource = {
      ...common,
      ...layout,
      headerNames: checksHeaders ? firstRow : undefined,
      separatorFrom: checksHeaders ? undefined : layout.separatorFrom,
      footerCheck: checksFooters ? { figureColumns, refusesAnyTotal: infers } : undefined,
      columns,
      corruptColumn,
      folderColumns,
    };
    // A column for bad rows asks for them to be kept, as Spark's default mode does.
    if (corruptColumn !== undefined && given.isStrict) {
      Object.assign(source, { badRows: { ...common.badRows, mode: "PERMISSIVE" }, allowsRagged: false });
    }
    if (checksHeaders && (typed || names)) {
      checkOrder(
        columns.filter((_, place) => place !== corruptColumn),
        header,
      );
    }
    return { input, files, source: infers ? await withInferredTypes(input, files, source, prefersDate) : source };
  };
}
