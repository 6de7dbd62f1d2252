import { describeRecord, HibanaError } from "#base";
import type { JsonSource } from "#plan";
import { isRow } from "#records";
import { type Field, typeName, widenFields } from "#schema";
import { forEachBatch, inBatches, type OpenRange, type Reading } from "../reading.ts";
import { BAD_ROW_CURE, countBadRow } from "../table/bad-rows.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { BadLine, readLines } from "../text/read-lines.ts";
import { wholeText } from "../whole-files.ts";
import { AS_TEXT, CORRUPT_RECORD, fitter, typeOfJson } from "./json-table.ts";
import { parseJson } from "./parse.ts";

/** Adds the records of one JSON text to `records`, or gives what is wrong with it. */
type TextReader = (text: string, records: unknown[]) => string | undefined;

function textReader({ task }: OpenRange, source: JsonSource): TextReader {
  const { badRows, table, infersTypes } = source;
  const isTable = table !== undefined || infersTypes;
  let problem: string | undefined;
  const fit =
    table &&
    fitter({ kind: "struct", fields: table.columns }, table.syntax, (value, type) => {
      problem ??= `has ${describeRecord(value)} where the schema has ${typeName(type)}`;
    });

  return (text, records) => {
    const before = records.length;
    problem = undefined;
    try {
      // A table's 1.0 is a double, which only its text shows.
      const value = parseJson(infersTypes ? text.replace(/(\d)\.0+\b/g, "$1.5") : text);
      if (!isTable && !source.multiLine) return void records.push(value);
      for (const item of Array.isArray(value) ? value : [value]) {
        if (isTable && !isRow(item)) problem ??= `holds ${describeRecord(item)}, not an object`;
        else records.push(fit ? fit(item) : item);
      }
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      if (text.trim() === "") return undefined;
      problem = `is not JSON (${error.message})`;
    }
    if (problem === undefined || badRows.mode === "FAILFAST") return problem;
    if (!infersTypes) countBadRow(task, badRows);
    if (badRows.mode === "DROPMALFORMED") records.length = before;
    else if (records.length === before)
      records.push(fit ? fit({ [CORRUPT_RECORD]: text }) : { [CORRUPT_RECORD]: text });
    return undefined;
  };
}

function* readValues(open: OpenRange, source: JsonSource): Reading {
  const read = textReader(open, source);
  const addFolderFields = folderFieldAdder(source.folderColumns, open.range);
  if (source.multiLine) {
    const records: unknown[] = [];
    const problem = read(yield* wholeText(open, source.decoding), records);
    if (problem)
      throw new HibanaError(`${open.range.path} ${problem}. Mend it, or leave out multiLine if each line is a value.`);
    return yield* inBatches(addFolderFields(records));
  }
  yield* readLines(open, source.decoding, lines => {
    const records: unknown[] = [];
    for (let i = 0; i < lines.length; i++) {
      const problem = lines[i] === "" ? undefined : read(lines[i], records);
      if (problem === undefined) continue;
      const cure = `If a value spans lines, use { multiLine: true }. ${BAD_ROW_CURE}`;
      throw new BadLine(i, place => new HibanaError(`${place} ${problem}. ${cure}`));
    }
    return addFolderFields(records);
  });
}

function* inferColumns(open: OpenRange, source: JsonSource): Reading {
  let columns: Field[] = [];
  const values = readValues(open, { ...source, folderColumns: [] });
  yield* forEachBatch(values, rows => {
    for (const row of rows) {
      const type = typeOfJson(row);
      if (type.kind === "struct") columns = widenFields(columns, type.fields, AS_TEXT);
    }
  });
  yield [columns];
}

export const readJson = (open: OpenRange, source: JsonSource): Reading =>
  source.infersTypes ? inferColumns(open, source) : readValues(open, source);
