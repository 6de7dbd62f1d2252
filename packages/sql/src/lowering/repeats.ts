// A relation is written out in full wherever it is read, which lets filters and choices of columns reach its sources.
// But in a loop whose every round reads the last one twice, the query would double with each round. So where repeats
// are nested deeply, the relation becomes a source of its own, which an action computes once. So does one with too many
// windows among its steps, which would take long to plan in one piece.

import { remembered } from "#base";
import type { Source } from "../execution/contract.ts";
import type { Catalog, Relation } from "../model/relation.ts";
import type { Attribute } from "../values/value.ts";
import { isTooDeep } from "./chains.ts";
import type { Context } from "./context.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";

/** A repeat of a repeat, as of a common table that reads one view twice, is still ordinary. */
const MAX_NESTING = 2;

/** Hidden columns double with each round too. Of those with one name, the nearest are kept. */
const MAX_HIDDEN_ALIKE = 4;

interface Shared {
  source: Source;
  table: LoweredRelation;
  /** What its names meant, and those that it used. */
  catalog: Catalog;
  lookUps: object[];
}

/** A chain of steps that is being lowered. */
interface Chain {
  /** How many relations had been read before it. */
  start: number;
  /** How deeply repeats are nested in it so far. */
  nesting: number;
}

/** The relations that one query has read so far. */
class Repeats {
  readonly #lastReads = new Map<Relation, number>();
  readonly #shared = new Map<Relation, Shared>();
  /** Outermost first. */
  readonly #chains: Chain[] = [];
  #reads = 0;

  chain(lower: () => LoweredRelation): LoweredRelation {
    this.#chains.push({ start: this.#reads, nesting: 0 });
    try {
      return lower();
    } finally {
      const { nesting } = this.#chains.pop()!;
      const reader = this.#chains.at(-1);
      if (reader) reader.nesting = Math.max(reader.nesting, nesting);
    }
  }

  isShared(relation: Relation, { catalog }: Context): boolean {
    return this.#shared.get(relation)?.catalog === catalog;
  }

  readShared(relation: Relation, context: Context): LoweredRelation | undefined {
    if (!this.isShared(relation, context)) return undefined;
    const shared = this.#shared.get(relation)!;
    context.lookUps.push(...shared.lookUps);
    this.#noteRead(relation, 0);
    return read(shared, context);
  }

  /** Takes note of a relation that has been lowered, and gives what stands for it in the query. */
  lowered(relation: Relation, table: LoweredRelation, context: Context, lookUpsBefore: number): LoweredRelation {
    const { lowering, catalog, outer, instance } = context;
    const chain = this.#chains.at(-1)!;
    // A source could not read the query around it, would be the same in every instance, and would lose its rows' numbers.
    const isSimple = chain.nesting <= MAX_NESTING && !isTooDeep(table);
    const staysInPlace = isSimple || outer || instance.length > 0 || table.from.numbers;
    if (!staysInPlace) chain.nesting = 0;
    this.#noteRead(relation, chain.nesting);
    if (staysInPlace) return table;

    const hidden = nearest(table.hidden);
    const query = lowering.query({ ...table, columns: [...table.columns, ...hidden] });
    const lookUps = [...new Set(context.lookUps.slice(lookUpsBefore))];
    const shared = {
      source: lowering.environment.execution.shared(query),
      table: { ...table, hidden },
      catalog,
      lookUps,
    };
    this.#shared.set(relation, shared);
    return read(shared, context);
  }

  /** A repeat belongs to the innermost chain that holds both readings. */
  #noteRead(relation: Relation, nesting: number): void {
    const last = this.#lastReads.get(relation);
    this.#lastReads.set(relation, this.#reads++);
    const chain = last === undefined ? undefined : this.#chains.findLast(({ start }) => start <= last);
    if (chain) chain.nesting = Math.max(chain.nesting, nesting + 1);
  }
}

function nearest(hidden: Attribute[]): Attribute[] {
  const counts = new Map<string, number>();
  return hidden.filter(({ qualifier, name }) => {
    const key = JSON.stringify([qualifier, name]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return counts.get(key)! <= MAX_HIDDEN_ALIKE;
  });
}

function read({ source, table }: Shared, { lowering }: Context): LoweredRelation {
  const { from, columns } = lowering.read(source, [...table.columns, ...table.hidden]);
  const hidden = columns.splice(table.columns.length);
  return { from: new From(from, table.from.order === "arbitrary" ? "arbitrary" : "set"), columns, hidden };
}

const ofQueries = new WeakMap<Context["lowering"], Repeats>();

export const repeatsOf = ({ lowering }: Context): Repeats => remembered(ofQueries, lowering, () => new Repeats());
