import { HibanaError } from "#base";
import type { Conversion, DatabaseAccess, DatabaseRead, Filter } from "#plan";
import { column, type DataType, type Field, isNested, STRING, sameName, sameType, suggest, typeName } from "#schema";
import { dialectOf, withSession } from "./connect.ts";
import type { DatabaseColumn, Dialect, Preferences } from "./contract.ts";
import { parseTableName, qualified, refuseRepeatedNames } from "./names.ts";

/** A longer list costs a database more to plan than it saves. */
const MAX_PUSHED_VALUES = 10_000;

/** A table, or a subquery in brackets, and what must come before a SELECT of it. */
export interface RelationText {
  from: string;
  prefix: string;
}

/** A table or a query in a database, whose columns are known. */
export class DatabaseRelation {
  readonly #access: DatabaseAccess;
  readonly #text: RelationText;
  readonly #columns: DatabaseColumn[];
  readonly #chosenTypes = new Map<DatabaseColumn, DataType>();

  private constructor(access: DatabaseAccess, text: RelationText, columns: DatabaseColumn[]) {
    this.#access = access;
    this.#text = text;
    this.#columns = columns;
  }

  static async open(access: DatabaseAccess, given: RelationText, preferences: Preferences): Promise<DatabaseRelation> {
    const dialect = dialectOf(access);
    const isQuery = given.from.trimStart().startsWith("(");
    const text = { ...given, from: isQuery ? given.from : qualified(parseTableName(given.from, dialect), dialect) };
    const columns = await withSession(access, session =>
      session.describe(`${text.prefix}SELECT * FROM ${text.from}\nLIMIT 0`, preferences),
    );
    refuseRepeatedNames(columns, "Rename one with AS, in a query.");
    if (columns.length === 0) throw new HibanaError(`${given.from} has no columns. Read a table that has some.`);
    return new DatabaseRelation(access, text, columns);
  }

  get dialect(): Dialect {
    return dialectOf(this.#access);
  }

  get fields(): Field[] {
    return this.#columns.map(own => column(own.name, this.#chosenTypes.get(own) ?? own.type));
  }

  /** `option` is the one that names it. */
  columnNamed(name: string, option: string): DatabaseColumn {
    const found = this.#columns.find(own => sameName(own.name, name));
    if (found) return found;
    const names = this.#columns.map(own => own.name);
    throw new HibanaError(
      `${option} names the column ${name}, but there are only ${names.join(", ")}.${suggest(name, names)}`,
    );
  }

  /** Has a column read as a type of the user's choice, which may round its values. */
  readAs({ name, type }: Field): void {
    const own = this.columnNamed(name, "customSchema");
    if (isNested(type) && (type.kind !== "array" || own.type.kind !== "array")) {
      throw new HibanaError(
        `customSchema cannot make ${name} a ${typeName(type)}. Read it as a string, and use from_json.`,
      );
    }
    if (own.wideScale !== undefined || !sameType(own.type, type)) this.#chosenTypes.set(own, type);
  }

  /** SQL that keeps at least the rows that the filter keeps. */
  conditionOf(filter: Filter): string | undefined {
    if ("filters" in filter) {
      const parts = filter.filters.flatMap(part => this.conditionOf(part) ?? []);
      if (parts.length === 0 || (filter.kind === "or" && parts.length < filter.filters.length)) return undefined;
      return `(${parts.join(filter.kind === "or" ? " OR " : " AND ")})`;
    }
    const own = this.#columns[filter.column];
    if (filter.kind === "null") return own.nullTest && `${own.nullTest} IS ${filter.isNull ? "" : "NOT "}NULL`;
    if (this.#chosenTypes.has(own)) return undefined;
    if (filter.kind === "compare") return own.compare(filter.operator, [filter.value]);
    return filter.values.length <= MAX_PUSHED_VALUES ? own.compare("IN", filter.values) : undefined;
  }

  /** Reads the columns at `positions` of the rows that meet all `conditions`, in a partition for each of `shares`. */
  read(positions: number[], conditions: string[], shares: string[]): DatabaseRead {
    const selected: string[] = [];
    const columns = positions.map((position, index): Conversion => {
      const own = this.#columns[position];
      const chosen = this.#chosenTypes.get(own);
      const isNative = own.native !== undefined && !chosen;
      selected.push(isNative ? own.native! : own.text);
      if (isNative) return { wire: column(own.name, own.type), sql: `c${index}` };
      return { wire: column(own.name, STRING), sql: own.parse(`c${index}`, chosen ?? own.type, !chosen) };
    });
    // Line ends close any comment that the user's SQL ends with.
    const select = `${this.#text.prefix}SELECT ${selected.join(", ")} FROM ${this.#text.from}\n`;
    const wheres = shares.length > 0 ? shares.map(share => [`(${share}\n)`, ...conditions]) : [conditions];
    const queries = wheres.map(all => (all.length > 0 ? `${select}WHERE ${all.join(" AND ")}` : select));
    return { access: this.#access, queries, columns };
  }
}
