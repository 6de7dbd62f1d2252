// A Delta table as something that queries read: the log chooses Parquet files, and says what they lack.

import { DriverFiles } from "#driver";
import { ANY_VERSION, type FileRange, type Filter, type MappedField } from "#plan";
import { column, type Field, fail, INT, LONG, sameName, structOf, typeName } from "#schema";
import { sessionTimeZone } from "#settings";
import { mapConcurrently } from "#storage";
import {
  type AddFile,
  COLUMN_ID,
  type DeltaDefinition,
  type DeltaLog,
  type DeltaSnapshot,
  type FileChoice,
  fileKey,
  mapFields,
  pathOfUri,
  readDeletionVector,
  type ScannedFile,
} from "#tables";
import type { Source } from "../../execution/contract.ts";
import { Deferred } from "../../model/deferred.ts";
import type { Relation } from "../../model/relation.ts";
import type { SourceHost } from "../contract.ts";
import { currentTransaction, snapshotFor } from "./logs.ts";

/** A table in a session. */
export interface TablePlace {
  host: SourceHost;
  log: DeltaLog;
}

/** Two more columns, which tell rows apart. They begin with one of Unicode's noncharacters, as no user's name does. */
export const FILE_NUMBER: Field = column("\ufdd3file", INT);
const ROW_INDEX: Field = column("\ufdd3row", LONG);

const withoutDeltaNotes = (fields: Field[]): Field[] =>
  mapFields(fields, ({ name, type, nullable, metadata = {} }) => {
    // How this table stores or fills a column must not follow the rows into another.
    const notes = Object.entries(metadata).filter(([key]) => !/^(delta\.|(CURRENT|EXISTS)_DEFAULT$)/.test(key));
    return { name, type, nullable, ...(notes.length > 0 && { metadata: Object.fromEntries(notes) }) };
  });

export const choiceOf = (host: SourceHost, filters: Filter[] = []): FileChoice => ({
  filters,
  timeZone: sessionTimeZone(host.settings),
});

function storedFields(table: DeltaDefinition, fields: Field[]): MappedField[] {
  if (table.mapping === "none") return withoutDeltaNotes(fields);
  return mapFields(fields, field => ({
    ...column(field.name, field.type),
    storedAs:
      table.mapping === "id" ? { id: field.metadata?.[COLUMN_ID] as number } : { name: table.physicalName(field) },
  }));
}

function folderValue(text: string | null | undefined, { type }: Field): string | null {
  if (!text) return null;
  return type.kind === "binary" ? Buffer.from(text).toString("hex").replace(/../g, "\\x$&") : text;
}

/** Reads the `wanted` columns of some files. `numberOf` gives the values of `FILE_NUMBER`. */
async function filesSource<File extends ScannedFile>(
  { host, log }: TablePlace,
  table: DeltaDefinition,
  files: File[],
  wanted: Field[],
  numberOf?: (file: File) => number,
): Promise<Source> {
  const folders = table.partitionFields.filter(field => wanted.includes(field));
  const keys = folders.map(field => table.physicalName(field));
  const ranges = files.map((file): FileRange => {
    const { size, partitionValues, modificationTime: modifiedMs } = file;
    const folderValues = folders.map((field, index) => folderValue(partitionValues?.[keys[index]], field));
    if (numberOf) folderValues.push(String(numberOf(file)));
    return {
      path: pathOfUri(log.root, file.path),
      size,
      version: ANY_VERSION,
      modifiedMs,
      start: 0,
      end: size,
      folderValues,
    };
  });
  const driverFiles = DriverFiles.of(host.context.application);
  const thinned = files.flatMap(({ deletionVector: vector }, index) =>
    vector ? { vector, range: ranges[index] } : [],
  );
  await mapConcurrently(thinned, async ({ vector, range }) => {
    const bitmap = await readDeletionVector(log.root, vector, path => driverFiles.fileSystemOf(path));
    range.deletedRows = bitmap.toString("base64");
  });
  return host.execution.fromParquetParts({
    name: `delta ${log.root}`,
    files: ranges,
    columns: storedFields(
      table,
      table.dataFields.filter(field => wanted.includes(field)),
    ),
    folderColumns: [...withoutDeltaNotes(folders), ...(numberOf ? [FILE_NUMBER] : [])],
    rowIndex: numberOf && ROW_INDEX.name,
  });
}

/** The places that a DataFrame's columns have in a later version, which may have gained others. */
function placesIn(now: DeltaDefinition, opened: DeltaDefinition, root: string): number[] {
  const shapeOf = (table: DeltaDefinition, field: Field): string =>
    typeName(
      structOf(
        mapFields([field], each => ({ ...each, name: `${each.name} ${table.physicalName(each)} ${each.nullable}` })),
      ),
    );
  return opened.fields.map(field => {
    const place = now.fields.findIndex(({ name }) => sameName(name, field.name));
    if (place >= 0 && shapeOf(now, now.fields[place]) === shapeOf(opened, field)) return place;
    return fail(
      `The column \`${field.name}\` of the Delta table ${root} has changed since this DataFrame or view was made. Read the table again.`,
    );
  });
}

const moved = (filter: Filter, places: number[]): Filter =>
  "column" in filter
    ? { ...filter, column: places[filter.column] }
    : { ...filter, filters: filter.filters.map(each => moved(each, places)) };

/** As in Spark, each action sees the latest version, unless one is `pinned`. */
export async function tableSource(place: TablePlace, pinned?: DeltaSnapshot): Promise<Source> {
  const { host, log } = place;
  const opened = pinned ?? (await log.latest());
  return host.execution.fromScannable({
    name: `delta ${log.root}`,
    fields: withoutDeltaNotes(opened.table.fields),
    rows: (await opened.totals()).rows,
    changeKey: pinned ? undefined : log.root,
    async scan(positions, filters, action) {
      const current = currentTransaction.getStore();
      const transaction = !pinned && current?.log.root === log.root && current.snapshot ? current : undefined;
      const snapshot = pinned ?? transaction?.snapshot ?? (await snapshotFor(current ?? action, log));
      const { table } = snapshot;
      const places = placesIn(table, opened.table, log.root);
      const choice = choiceOf(
        host,
        filters.map(filter => moved(filter, places)),
      );
      const files = await (transaction ? transaction.read(choice) : snapshot.filesToScan(choice));
      return filesSource(
        place,
        table,
        files,
        positions.map(position => table.fields[places[position]]),
      );
    },
    files: async () =>
      (await (pinned ?? (await log.latest())).filesToScan()).map(({ path }) => pathOfUri(log.root, path)),
  });
}

/** Some of a table's rows, with `FILE_NUMBER` and `ROW_INDEX` after its columns. */
export class NumberedRows {
  readonly relation: Relation;
  readonly #files: AddFile[] = [];
  readonly #numbers = new Map<string, number>();

  /** `choose` gives the files that may hold rows which pass the filters. */
  constructor(
    place: TablePlace,
    table: DeltaDefinition,
    rows: number,
    choose: (filters: Filter[]) => Promise<AddFile[]>,
  ) {
    const numberOf = (file: AddFile): number => {
      const key = fileKey(file);
      if (!this.#numbers.has(key)) this.#numbers.set(key, this.#files.push(file) - 1);
      return this.#numbers.get(key)!;
    };
    const source = place.host.execution.fromScannable({
      name: `delta ${place.log.root}`,
      fields: [...withoutDeltaNotes(table.fields), FILE_NUMBER, ROW_INDEX],
      rows,
      scan: async (positions, filters) =>
        filesSource(
          place,
          table,
          await choose(filters),
          positions.map(position => table.fields[position]),
          numberOf,
        ),
    });
    this.relation = { kind: "source", source: new Deferred(async () => source) };
  }

  fileNumbered(number: number): AddFile {
    return this.#files[number];
  }
}
