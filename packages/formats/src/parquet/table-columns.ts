// The columns of a table of Parquet files, as the driver finds them.

import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import {
  column,
  type DataType,
  DOUBLE,
  type Field,
  isFloating,
  isNumeric,
  NULL,
  sameName,
  typeName,
  type Widening,
  widenFields,
} from "#schema";
import { type FileSystem, mapConcurrently } from "#storage";
import { readFooter } from "./footer.ts";
import { holds, plainColumns, twinNames, withLeaves } from "./stored-type.ts";

/** How many more footers are read to find the type of a column that is all null in the largest file. */
const FURTHER_FILES = 8;

/** The most footers that an append reads, so that it does not slow as its folder grows. */
const APPEND_FILES = 256;

interface DescribedFile extends ListedFile {
  columns: Field[];
  rows: number;
  valueBytes: Map<string, number>;
}

/** Void wherever a file holds only nulls. */
const provenColumns = (columns: Field[]): Field[] =>
  columns.map(({ name, type }) =>
    column(
      name,
      withLeaves(type, (leaf, { isEmpty }) => (isEmpty ? NULL : leaf)),
    ),
  );

const isUnproven = ({ type }: Field): boolean => holds(type, ({ kind, isEmpty }) => isEmpty || kind === "null");

/** Reading checks that the double changes no value. */
const asDouble = (a: DataType, b: DataType): DataType | undefined =>
  [a, b].every(isNumeric) && [a, b].some(isFloating) ? DOUBLE : undefined;

const FIRST_WINS: Widening = { matches: sameName, onClash: first => first };

/** Names the earlier file that `file` clashes with, by merging the two alone. */
function refuseClash(earlier: DescribedFile[], file: DescribedFile, a: DataType, b: DataType, path: string): never {
  const other = earlier.find(({ columns }) => {
    let clashes = false;
    const onClash: Widening["onClash"] = (first, _, where) => {
      clashes ||= sameName(where, path);
      return first;
    };
    widenFields(provenColumns(columns), provenColumns(file.columns), { matches: sameName, onClash });
    return clashes;
  });
  throw new HibanaError(
    `The column ${path} is ${typeName(a)} in ${other?.path ?? "the files before it"} but ${typeName(b)} in ` +
      `${file.path}, and no type holds both. Read those files separately, cast the column, and join them with unionByName.`,
  );
}

function merged(files: DescribedFile[]): Field[] {
  let proven: Field[] = [];
  for (const [index, file] of files.entries()) {
    const twins = twinNames(file.columns);
    if (twins) {
      throw new HibanaError(
        `${file.path} has the columns ${twins.join(" and ")}, which have one name but for case. ` +
          "Give a schema that spells one of them.",
      );
    }
    proven = widenFields(proven, provenColumns(file.columns), {
      matches: sameName,
      onClash: (a, b, path) => asDouble(a, b) ?? refuseClash(files.slice(0, index), file, a, b, path),
    });
  }
  return files.reduce((all, file) => widenFields(all, plainColumns(file.columns), FIRST_WINS), proven);
}

/** Reads the footers that a table's columns need, and no more. */
export class ParquetFiles {
  readonly #files: ListedFile[];
  readonly #bySize: ListedFile[];
  readonly #fileSystemOf: (path: string) => Promise<FileSystem>;
  #largest?: Promise<DescribedFile>;

  constructor(files: ListedFile[], fileSystemOf: (path: string) => Promise<FileSystem>) {
    this.#files = files;
    this.#bySize = files.toSorted((a, b) => b.size - a.size);
    this.#fileSystemOf = fileSystemOf;
  }

  async #describe(file: ListedFile): Promise<DescribedFile> {
    const input = (await this.#fileSystemOf(file.path)).open(file);
    const { columns, rows, valueBytes } = await readFooter(input, file).finally(input.close);
    return { ...file, columns, rows, valueBytes };
  }

  #describeLargest(): Promise<DescribedFile> {
    return (this.#largest ??= this.#describe(this.#bySize[0]));
  }

  /** An estimate. */
  async rows(): Promise<number> {
    if (this.#files.length === 0) return 0;
    const { rows, size } = await this.#describeLargest();
    return Math.round((rows / size) * this.#files.reduce((sum, file) => sum + file.size, 0));
  }

  /** An estimate, by column. */
  async valueBytes(): Promise<Map<string, number>> {
    return this.#files.length === 0 ? new Map() : (await this.#describeLargest()).valueBytes;
  }

  /** The columns of every file, each in a type that holds all its values. */
  async merged(): Promise<Field[]> {
    return merged(await mapConcurrently(this.#files, file => this.#describe(file)));
  }

  /** The columns of the largest file. */
  async sampled(): Promise<Field[]> {
    if (this.#files.length === 0) return [];
    const largest = await this.#describeLargest();
    const declared = merged([largest]);
    const open = largest.columns.filter(isUnproven);
    if (open.length === 0) return declared;
    const further = await mapConcurrently(this.#bySize.slice(1, 1 + FURTHER_FILES), file => this.#describe(file));
    const isOpen = ({ name }: Field): boolean => open.some(field => sameName(field.name, name));
    const proven = further.reduce(
      (all, file) => widenFields(all, provenColumns(file.columns.filter(isOpen)), FIRST_WINS),
      provenColumns(largest.columns),
    );
    return widenFields(proven, declared, FIRST_WINS);
  }

  /** The types that an append must keep to: those of files of every size, and void for what holds only nulls. */
  async established(): Promise<Field[]> {
    const step = Math.ceil(this.#files.length / APPEND_FILES);
    const sample = this.#bySize.filter((_, index) => index % step === 0);
    const widening: Widening = { matches: sameName, onClash: (a, b) => asDouble(a, b) ?? a };
    const files = await mapConcurrently(sample, file => this.#describe(file));
    return files.reduce((all, file) => widenFields(all, provenColumns(file.columns), widening), [] as Field[]);
  }
}
