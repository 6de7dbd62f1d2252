// A row of a batch's columns as a value. Every field is read here, and those that no step uses are dropped later.
import { FIRST_ORIGINAL, KEY_TAGS, type KeyReader, NULL_ROW, type Reader } from "#records";
import type { Input, Operand } from "../ir/nodes.ts";
import { constant, literal, partOf } from "../ir/operands.ts";
import { newFields, newList, newTuple, newView } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { prototypeWithId } from "../values/captured.ts";
import { real } from "../values/making.ts";
import { choose, newHolder } from "../values/storage.ts";
import { ABSENT, isAggregate, primitive, type Site, scalar, type Value } from "../values/value.ts";

interface Row {
  site: Site;
  index: Operand;
  /** Within stored frames, the frame's number. */
  frame?: Operand;
  /** Within a list, whose items are read anew each time that they are asked for. */
  isInList?: boolean;
}

/** Whether any object that the reader gives is needed whole. */
function hasEscaping(attempt: Attempt, reader: Reader, site: Site): boolean {
  if ("item" in reader && reader.kind !== "list")
    return reader.kind === "set" || hasEscaping(attempt, reader.item, site);
  if (reader.kind === "decoded" || reader.kind === "date" || attempt.decisions.has(site, "escapes")) return true;
  if (reader.kind === "list") return hasEscaping(attempt, reader.item, `${site}.`);
  return "items" in reader && reader.items.some((item, index) => hasEscaping(attempt, item, `${site}.${index}`));
}

class ColumnReading {
  readonly #attempt: Attempt;
  readonly #data: Input;

  constructor(attempt: Attempt, data: Input) {
    this.#attempt = attempt;
    this.#data = data;
  }

  #column(at: number, { frame }: Row): Operand {
    const column = partOf(this.#data, at);
    return frame ? this.#attempt.code.load("any", column, frame, "none") : column;
  }

  read(reader: Reader, row: Row): Value {
    const value = this.#read(reader, row);
    if (row.isInList && isAggregate(value)) value.isCopied = true;
    return value;
  }

  #read(reader: Reader, row: Row): Value {
    const attempt = this.#attempt;
    const { code } = attempt;
    const { site, index } = row;
    const column = "at" in reader ? this.#column(reader.at, row) : literal(undefined);
    const cell = (type: "int" | "number" | "any", at = index): Operand => code.load(type, column, at, "none");
    switch (reader.kind) {
      case "none":
        return ABSENT;
      case "null":
        return primitive(null);
      case "int":
        return scalar(cell("int"));
      case "double":
        return scalar(cell("number"));
      case "item":
        return scalar(cell("any"));
      case "boolean":
        return scalar(code.binary(cell("int"), "===", 1));
      case "date":
        return scalar(code.define("date", "reads", { op: "new" }, constant(Date), cell("number")));
      case "strided":
        return scalar(cell("number", code.plus(code.binary(index, "*", reader.width, "int"), reader.offset)));
      case "string":
        return scalar(code.method("string", "none", column, "at", index));
      case "decoded":
        return scalar(code.method("any", "reads", column, "at", index));
      case "ranges": {
        attempt.gains = true;
        const [ranges, first] = [code.part("any", column, "ranges"), code.plus(index, index)];
        const [start, end] = [first, code.plus(first, 1)].map(at => code.load("int", ranges, at, "none"));
        return { kind: "text", source: column, start, end };
      }
      case "text": {
        const ends = code.part("any", column, "ends");
        const [start, end] = [index, code.plus(index, 1)].map(at => code.load("int", ends, at, "none"));
        return { kind: "text", source: column, start, end };
      }
      case "picked":
        return this.read(reader.item, { ...row, index: cell("int") });
      case "optional": {
        const its = cell("int");
        if (reader.item.kind === "none") return this.#absent(site, its);
        const result = newHolder(attempt, `${site} optional`);
        const writeAbsent = (): void =>
          code.if(
            code.binary(its, "===", NULL_ROW),
            () => result.write(primitive(null)),
            () => result.write(ABSENT),
          );
        code.if(
          code.binary(its, ">=", 0),
          () => result.write(this.read(reader.item, { ...row, index: its })),
          writeAbsent,
        );
        return result.read();
      }
      case "stored": {
        const frame = code.binary(index, ">>", reader.rowBits);
        return this.read(reader.item, { ...row, frame, index: code.binary(index, "&", (1 << reader.rowBits) - 1) });
      }
      case "list":
      case "set":
        return this.#collection(reader, row, cell("int"), cell("int", code.plus(index, 1)));
      case "tuple":
      case "object": {
        const items = reader.items.map((item, i) => this.read(item, { ...row, site: `${site}.${i}` }));
        if (reader.kind === "tuple") return newTuple(attempt, site, items);
        const prototype = prototypeWithId(attempt, reader.classId);
        return newFields(
          attempt,
          site,
          reader.names.map((name, i) => [name, items[i]]),
          prototype,
        );
      }
      case "key":
        return reader.like && attempt.guesses(`${site} key`)
          ? this.#key(reader.like, row, column)
          : scalar(code.method("any", "reads", column, "at", index));
    }
  }

  /** Null, which is taken to be the only value of a column that has none but null and undefined. */
  #absent(site: Site, row: Operand): Value {
    const attempt = this.#attempt;
    const isNull = attempt.code.binary(row, "===", NULL_ROW);
    if (!attempt.guesses(`${site} null`)) return scalar(attempt.code.select(isNull, null, literal(undefined)));
    attempt.guard(isNull, `${site} null`);
    return primitive(null);
  }

  #collection(reader: Reader & { kind: "list" | "set" }, row: Row, start: Operand, end: Operand): Value {
    const attempt = this.#attempt;
    const { code } = attempt;
    const site = `${row.site}.`;
    const item = (index: Operand): Value => this.read(reader.item, { ...row, site, index, isInList: true });
    if (reader.kind === "set") {
      const set = code.define("set", "reads", { op: "new" }, constant(Set));
      code.count(start, end, index => void code.method("any", "writes", set, "add", real(attempt, item(index))));
      return { ...scalar(set), isOwn: true };
    }
    // An item that is needed whole must be the same object each time that it is read.
    if (hasEscaping(attempt, reader.item, site))
      return newList(attempt, row.site, add => code.count(start, end, index => add(item(index))));
    return newView(attempt, row.site, code.minus(end, start), index => item(code.plus(start, index)));
  }

  #key(like: KeyReader, { site, index }: Row, rows: Operand): Value {
    const attempt = this.#attempt;
    const { code } = attempt;
    const guess = `${site} key`;
    const store = code.part("any", rows, "store");
    const view = code.part("any", store, "view");
    const place = code.load("int", code.part("any", rows, "places"), index, "none");
    let at: Operand;
    const takeTag = (fits: (tag: Operand) => Operand): Operand => {
      const tag = code.method("int", "none", view, "getUint8", at);
      attempt.guard(fits(tag), guess);
      at = code.plus(at, 1);
      return tag;
    };
    const expectTag = (wanted: number): void => void takeTag(tag => code.binary(tag, "===", wanted));
    const read = (part: KeyReader, its: Site): Value => {
      if (part.kind === "tuple" || part.kind === "object") {
        expectTag(part.kind === "tuple" ? KEY_TAGS.ARRAY : part.tag);
        const items = part.items.map((item, i) => read(item, `${its}.${i}`));
        if (part.kind === "object")
          return newFields(
            attempt,
            its,
            part.names.map((name, i) => [name, items[i]]),
          );
        expectTag(KEY_TAGS.ARRAY_END);
        return newTuple(attempt, its, items);
      }
      if (part.kind === "int") {
        expectTag(KEY_TAGS.INT);
        const int = code.method("int", "none", view, "getInt32", at, true);
        at = code.plus(at, 4);
        return scalar(int);
      }
      const size = code.minus(
        takeTag(tag => code.binary(tag, ">=", KEY_TAGS.SHORT_LATIN1)),
        KEY_TAGS.SHORT_LATIN1,
      );
      const start = at;
      at = code.plus(start, size);
      return { kind: "text", source: store, start, end: at };
    };
    const isStored = code.binary(place, ">=", 0);
    const fromStore = (): Value => {
      at = code.binary(place, "<<", 2);
      return read(like, site);
    };
    attempt.guard(like.kind === "int" ? code.binary(place, ">", FIRST_ORIGINAL) : isStored, guess);
    return like.kind === "int"
      ? choose(attempt, guess, isStored, fromStore, () => scalar(code.unary("~", place)))
      : fromStore();
  }
}

export const readRow = (attempt: Attempt, reader: Reader, data: Input, index: Operand): Value =>
  new ColumnReading(attempt, data).read(reader, { site: "row", index });
