// A file is cut into texts: its lines, or the whole of it. A `Taker` makes records of each text's value: as it is for an
// RDD, as rows for a DataFrame, or as types while its columns are inferred. Syntax and bad rows are the same for all.
import { HibanaError } from "#base";
import type { JsonInference, JsonSource, LineFormat } from "#plan";
import { setField } from "#records";
import { type Field, type FieldSyntax, holdsType, structOf } from "#schema";
import { forEachBatch, inBatches, type OpenRange, type Reading } from "../reading.ts";
import { BAD_ROW_CURE, countBadRow } from "../table/bad-rows.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { BadLine, readLines } from "../text/read-lines.ts";
import { wholeText } from "../whole-files.ts";
import { RowFitter, shown } from "./fit.ts";
import { ColumnFinder } from "./infer.ts";
import { JsonArray, type JsonNode, JsonObject } from "./nodes.ts";
import { JsonParser, JsonSyntaxError } from "./parse-nodes.ts";
import { mayHoldLongDecimal, mayHoldLongInteger, plainValue } from "./plain-values.ts";
import { quickFit } from "./quick-fit.ts";

interface Taker {
  /** The record of a text by way of `JSON.parse`, or undefined where that may not be right. It may throw as that does. */
  quick?(text: string): unknown;
  /** Adds the record of a value, if it has one, and gives what is wrong with it. */
  take(node: JsonNode, records: unknown[]): string | undefined;
  /** Whether the items of an array are records. */
  opensArrays: boolean;
}

/** After the short cut has failed twice running, this many texts do not try it. */
const TEXTS_WITHOUT_SHORT_CUT = 64;

const notObject = (node: JsonNode): string => `holds ${shown(node)}, not an object`;

const quickValue = (text: string): unknown => (mayHoldLongInteger(text) ? undefined : JSON.parse(text));

const VALUE_LINES: LineFormat = { kind: "json", key: "json", parse: quickValue };

function valueTaker({ multiLine }: JsonSource): Taker {
  return {
    quick: quickValue,
    take: (node, records) => void records.push(plainValue(node)),
    opensArrays: multiLine,
  };
}

function rowTaker(columns: Field[], syntax: FieldSyntax): Taker {
  const fitter = new RowFitter(columns, syntax);
  const fit = quickFit(structOf(columns), syntax);
  const needsDigits = holdsType(structOf(columns), ({ kind }) => kind === "decimal");
  return {
    quick(text) {
      if (needsDigits && mayHoldLongDecimal(text)) return undefined;
      const value = JSON.parse(text);
      return typeof value === "object" && value !== null ? fit(value) : undefined;
    },
    take(node, records) {
      if (!(node instanceof JsonObject)) return notObject(node);
      fitter.problem = undefined;
      records.push(fitter.fit(node));
      return fitter.problem;
    },
    opensArrays: true,
  };
}

/** Adds the records of one text to `records`, or gives what is wrong with it. */
type TextReader = (text: string, records: unknown[]) => string | undefined;

function syntaxProblem(error: JsonSyntaxError, text: string, { multiLine }: JsonSource): string {
  const { problem, position, mayBeMiscut } = error;
  const recut = multiLine
    ? "If each line is a value, leave out multiLine"
    : "If a value spans lines, use { multiLine: true }";
  const cure = mayBeMiscut ? `. ${recut}` : "";
  if (!multiLine) return `is not JSON: ${problem}${cure}`;
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
  return `is not JSON: on line ${line} ${problem}${cure}`;
}

function exactReader({ task }: OpenRange, source: JsonSource, taker: Taker): TextReader {
  const { badRows, corruptColumn } = source;
  const parser = new JsonParser(source.dialect);
  return (text, records) => {
    const before = records.length;
    let problem: string | undefined;
    try {
      const node = parser.parse(text);
      if (node === undefined) return undefined;
      for (const item of taker.opensArrays && node instanceof JsonArray ? node.items : [node]) {
        const own = taker.take(item, records);
        problem ??= own;
      }
    } catch (error) {
      if (!(error instanceof JsonSyntaxError)) throw error;
      if (text.trim() === "") return undefined;
      problem = syntaxProblem(error, text, source);
    }
    if (problem === undefined || badRows.mode === "FAILFAST") return problem;
    if (!source.inference) countBadRow(task, badRows);
    if (badRows.mode === "DROPMALFORMED") records.length = before;
    else {
      if (records.length === before) records.push({});
      for (let i = before; i < records.length; i++) setField(records[i] as object, corruptColumn, text);
    }
    return undefined;
  };
}

function textReader(open: OpenRange, source: JsonSource, taker: Taker): TextReader {
  const readExactly = exactReader(open, source, taker);
  const { quick, opensArrays } = taker;
  if (!quick) return readExactly;
  let failures = 0;
  let textsToSkip = 0;
  return (text, records) => {
    if (textsToSkip > 0) textsToSkip--;
    else {
      let record: unknown;
      try {
        record = quick(text);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
      }
      if (record !== undefined) {
        failures = 0;
        if (opensArrays && Array.isArray(record)) for (const item of record) records.push(item);
        else records.push(record);
        return undefined;
      }
      if (++failures > 1) textsToSkip = TEXTS_WITHOUT_SHORT_CUT;
    }
    return readExactly(text, records);
  };
}

function* readTexts(open: OpenRange, source: JsonSource, read: TextReader): Reading {
  const { multiLine, decoding } = source;
  const addFolderFields = folderFieldAdder(source.folderColumns, open.range, source.table !== undefined);
  const refusal = (place: string, problem: string): HibanaError =>
    new HibanaError(`${place} ${problem}. ${BAD_ROW_CURE}`);
  if (multiLine) {
    const records: unknown[] = [];
    const problem = read(yield* wholeText(open, decoding), records);
    if (problem) throw refusal(open.range.path, problem);
    return yield* inBatches(addFolderFields(records));
  }
  const parse = (lines: string[], records: unknown[]): unknown[] => {
    for (let i = 0; i < lines.length; i++) {
      const before = records.length;
      const problem = lines[i] === "" ? undefined : read(lines[i], records);
      if (problem === undefined) continue;
      records.length = before;
      throw new BadLine(i, place => refusal(place, problem));
    }
    return addFolderFields(records);
  };
  yield* readLines(open, decoding, { parse, format: source.table ? undefined : VALUE_LINES });
}

function* inferColumns(open: OpenRange, source: JsonSource, inference: JsonInference): Reading {
  const finder = new ColumnFinder(inference, source.table!.syntax);
  const read = exactReader(open, source, {
    take: node => (node instanceof JsonObject ? void finder.add(node) : notObject(node)),
    opensArrays: true,
  });
  // The sample is evenly spread, and begins with the first text.
  let owed = 1;
  const readSample: TextReader = (text, records) => {
    const isTaken = owed >= 1;
    owed += inference.samplingRatio - (isTaken ? 1 : 0);
    return isTaken ? read(text, records) : undefined;
  };
  // Only a bad row leaves a record.
  yield* forEachBatch(readTexts(open, { ...source, folderColumns: [] }, readSample), badRows => {
    if (badRows.length > 0) finder.addTextColumn(source.corruptColumn);
  });
  yield [finder.evidence];
}

export function readJson(open: OpenRange, source: JsonSource): Reading {
  const { inference, table } = source;
  if (inference) return inferColumns(open, source, inference);
  const taker = table ? rowTaker(table.columns, table.syntax) : valueTaker(source);
  return readTexts(open, source, textReader(open, source, taker));
}
