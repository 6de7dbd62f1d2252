// DuckDB SQL as a tree. Text appears only when a whole query is printed, so what is known of a piece (the columns that
// it reads, whether it is volatile, whether it can fail) is asked of its nodes, and never of its spelling.
// A node may have several parents, so a tree can be far smaller than its text.
import type { Source, Udf } from "../execution/contract.ts";

/** What holds for a node if it holds for any node below it. */
export interface Facts {
  /** Two evaluations may differ: it calls JavaScript, or asks where it runs. */
  isVolatile: boolean;
  /** It raises one of Spark's errors for some rows. It still gives equal answers for equal rows. */
  canFail: boolean;
  hasSubquery: boolean;
  hasWindow: boolean;
  /** It names a column of a query around its own. */
  readsOuter: boolean;
}

/** A name that means something to hibana, where the rest of a tree is text for DuckDB. */
type Name = { kind: "column" } | { kind: "variable" } | { kind: "use"; used: Source | Udf };

/** The base of whatever stands for SQL. Turning one into a string would drop what is known of it. */
export abstract class Unprinted {
  abstract readonly sql: SqlTree;

  toString(): string {
    throw new TypeError("A piece of SQL was used as a string. Use sql`…`, listed or print.");
  }
}

/** A string is SQL that hibana wrote, and that names no column. Users' text must be quoted first. */
export type Sql = Unprinted | string;

export class SqlTree extends Unprinted implements Facts {
  readonly parts: readonly (SqlTree | string)[];
  readonly name?: Name;
  /** The length of its text. */
  readonly size: number = 0;
  readonly isVolatile: boolean = false;
  readonly canFail: boolean = false;
  readonly hasSubquery: boolean = false;
  readonly hasWindow: boolean = false;
  readonly readsOuter: boolean = false;

  constructor(parts: readonly (SqlTree | string)[], own?: Partial<Facts> & { name?: Name }) {
    super();
    this.parts = parts;
    if (own) Object.assign(this, own);
    for (const part of parts) {
      if (typeof part === "string") this.size += part.length;
      else {
        this.size += part.size;
        this.isVolatile ||= part.isVolatile;
        this.canFail ||= part.canFail;
        this.hasSubquery ||= part.hasSubquery;
        this.hasWindow ||= part.hasWindow;
        this.readsOuter ||= part.readsOuter;
      }
    }
  }

  get sql(): SqlTree {
    return this;
  }
}

type Slot = Sql | number | bigint | boolean;

const partOf = (slot: Slot): SqlTree | string => (typeof slot === "object" ? slot.sql : String(slot));
export const treeOf = (piece: Sql): SqlTree => (typeof piece === "string" ? new SqlTree([piece]) : piece.sql);

export function sql(words: TemplateStringsArray, ...slots: Slot[]): SqlTree {
  const parts: (SqlTree | string)[] = [words[0]];
  for (const [index, slot] of slots.entries()) parts.push(partOf(slot), words[index + 1]);
  return new SqlTree(parts);
}

/** Like `join`, it gives "" for no items. */
export function listed(items: readonly Sql[], separator = ", "): Sql {
  if (items.length <= 1) return items[0] ?? "";
  return new SqlTree(items.flatMap((item, index) => (index > 0 ? [separator, partOf(item)] : partOf(item))));
}

export const marked = (piece: Sql, facts: Partial<Facts>): SqlTree => new SqlTree([partOf(piece)], facts);

export const columnNamed = (name: string): SqlTree => new SqlTree([name], { name: { kind: "column" } });
export const isColumn = ({ sql }: Unprinted): boolean => sql.name?.kind === "column";

/** A parameter of a lambda. It is the node that tells it from others: it gets its number when it is printed. */
export const freshVariable = (): SqlTree => new SqlTree(["__v"], { name: { kind: "variable" } });

export const sourceSql = (used: Source): SqlTree => new SqlTree([used.sql], { name: { kind: "use", used } });
export const udfSql = (used: Udf): SqlTree =>
  new SqlTree([used.sql], { name: { kind: "use", used }, isVolatile: true });

/** Visits text and nodes in the order of printing, and enters the nodes for which `enters` is true. */
function walk(root: Sql, enters: (node: SqlTree) => boolean, onText?: (text: string) => void): void {
  // No recursion, since a program may chain thousands of steps.
  const pending = [partOf(root)];
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    if (typeof part === "string") onText?.(part);
    else if (enters(part)) for (let i = part.parts.length - 1; i >= 0; i--) pending.push(part.parts[i]);
  }
}

/** Variables are numbered as they appear, so equal expressions have equal text, which may serve as a key. */
export const print = (root: Sql): string => printReplacing(root, NOTHING);

const NOTHING: ReadonlyMap<SqlTree, string> = new Map();

/** Prints other text in place of some columns. */
export function printReplacing(root: Sql, replacements: ReadonlyMap<SqlTree, string>): string {
  const numbers = new Map<SqlTree, number>();
  const words: string[] = [];
  const enters = (node: SqlTree): boolean => {
    if (isColumn(node) && replacements.has(node)) {
      words.push(replacements.get(node)!);
      return false;
    }
    if (node.name?.kind !== "variable") return true;
    if (!numbers.has(node)) numbers.set(node, numbers.size);
    words.push(`__v${numbers.get(node)}`);
    return false;
  };
  walk(root, enters, text => words.push(text));
  return words.join("");
}

export const isSame = (a: Unprinted, b: Unprinted): boolean =>
  a.sql === b.sql || (a.sql.size === b.sql.size && print(a) === print(b));

function nodesOf(root: Sql): SqlTree[] {
  const seen = new Set<SqlTree>();
  walk(root, node => !seen.has(node) && Boolean(seen.add(node)));
  return [...seen];
}

export const columnsRead = (root: Sql): SqlTree[] => nodesOf(root).filter(isColumn);

/** The sources and functions that it names. */
export const usesOf = (root: Sql): (Source | Udf)[] => [
  ...new Set(nodesOf(root).flatMap(({ name }) => (name?.kind === "use" ? name.used : []))),
];

/** Whether `part` would be printed more than once in `whole`. */
export function repeats(whole: Sql, { sql: part }: Unprinted): boolean {
  let count = 0;
  walk(whole, node => {
    if (node === part) count++;
    return count < 2 && node !== part && node.size >= part.size;
  });
  return count > 1;
}
