// MERGE, as a few ordinary queries over a source that is computed once.
//
// 1. The least and the greatest of the source's keys rule out files by their statistics.
// 2. A join with the rest, which reads only the columns that conditions name, finds the files that a clause changes.
// 3. Those files are joined with the source again and rewritten. The source's rows that matched nothing become new files.

import { isDeepStrictEqual } from "node:util";
import { CheckpointLostError, StorageLevel } from "#driver";
import type { Filter } from "#plan";
import { type Field, fail, isIntegral, isSized, STRING, sameName, sameType, structOf } from "#schema";
import { type AddFile, bytesOf, DeltaDefinition, declaredTypeOf, evolvedFields } from "#tables";
import type { Clause, Merge } from "../../model/delta-statements.ts";
import {
  alias,
  binary,
  call,
  type Expression,
  isNull,
  literal,
  not,
  ordinal,
  plainColumn,
  STAR,
} from "../../model/expression.ts";
import { derive, filter, type JoinType, type Relation, select } from "../../model/relation.ts";
import type { SourceHost } from "../contract.ts";
import { collect } from "../contract.ts";
import { afterClauses, type BoundClause, clauseNumber, typed, withoutAlias } from "./clauses.ts";
import { rowsIn, TableEdit } from "./edit.ts";
import { anyOf, castLoosely, generatorOf } from "./fitting.ts";
import { type Answer, describe, named, type Target } from "./rewrite.ts";
import { FILE_NUMBER } from "./scan.ts";

/** A session, which can cache. */
export interface MergeHost extends SourceHost {
  persist(relation: Relation, level: StorageLevel, how: { isOnlyCopy: boolean }): void;
  unpersist(relation: Relation): void;
}

/** The files in which rows were found, and how many each clause takes. */
interface Findings {
  seen: AddFile[];
  changed: AddFile[];
  counts: Record<"update" | "delete", number>;
}

const NOTHING_FOUND: Findings = { seen: [], changed: [], counts: { update: 0, delete: 0 } };

const LABEL = "merge";

const MAX_ATTEMPTS = 4;

/** A column that is null where a row of the table has no partner. */
const IN_SOURCE = "\ufdd3source";

const conjunctsOf = (test: Expression): Expression[] =>
  test.kind === "binary" && test.operator === "AND" ? [...conjunctsOf(test.left), ...conjunctsOf(test.right)] : [test];

/** Two CHARs of different lengths may be equal, since they are padded to be compared. */
function hasExactText(field: Field): boolean {
  const type = declaredTypeOf(field);
  return isIntegral(type) || (["string", "date", "decimal"].includes(type.kind) && !(isSized(type) && type.isPadded));
}

function checkClauses({ matched, notMatched, notMatchedBySource }: Merge): void {
  const kinds = { MATCHED: matched, "NOT MATCHED": notMatched, "NOT MATCHED BY SOURCE": notMatchedBySource };
  if (Object.values(kinds).flat().length === 0) fail("A merge needs a WHEN clause, such as whenMatchedUpdateAll().");
  for (const [kind, clauses] of Object.entries(kinds)) {
    if (clauses.slice(0, -1).some(({ condition }) => !condition))
      fail(`Only the last WHEN ${kind} clause may have no condition, since those after it would never apply.`);
  }
}

class Merger {
  readonly #edit: TableEdit;
  readonly #host: SourceHost;
  readonly #alias?: string;
  readonly #merge: Merge;
  readonly #source: Relation;
  readonly #sourceFields: Field[];
  readonly #evolves: boolean;

  /** `source` has `sourceFields`, and then `IN_SOURCE`. */
  constructor(edit: TableEdit, { host, alias }: Target, merge: Merge, source: Relation, sourceFields: Field[]) {
    this.#edit = edit;
    this.#host = host;
    this.#alias = alias;
    this.#merge = merge;
    this.#source = source;
    this.#sourceFields = sourceFields;
    this.#evolves = merge.evolvesSchema || host.settings["spark.databricks.delta.schema.autoMerge.enabled"];
  }

  async run(): Promise<Answer> {
    const edit = this.#edit;
    const { matched, notMatched, notMatchedBySource: bySource } = this.#merge;
    if (matched.length + bySource.length > 0) edit.transaction.checkChanging(true);
    if (this.#evolves) await this.#evolve();
    // A mistake shows even if no row matches.
    for (const rows of [await this.#rewritten([]), await this.#inserted([])]) if (rows) await this.#host.lower(rows);
    const { sourceRows, bounds } = await this.#surveySource();
    const found = await this.#findMatched(bounds);
    const unmatched = await this.#findUnmatched();
    const removed = [...new Map([...found.changed, ...unmatched.changed].map(file => [file.path, file])).values()];
    if (removed.length > 0) edit.transaction.checkChanging(false);
    const scanTimeMs = edit.elapsedMs;
    const write = async (rows?: Relation): Promise<AddFile[]> => (rows ? edit.write(LABEL, rows) : []);
    const rewritten = removed.length > 0 ? await write(await this.#rewritten(removed)) : [];
    const inserted = sourceRows > 0 ? await write(await this.#inserted(found.seen)) : [];
    const added = [...rewritten, ...inserted];
    const [updates, deletes] = (["update", "delete"] as const).map(
      action => found.counts[action] + unmatched.counts[action],
    );
    const metrics = {
      numSourceRows: sourceRows,
      numOutputRows: rowsIn(added),
      numTargetRowsCopied: rowsIn(rewritten) - updates,
      numTargetRowsInserted: rowsIn(inserted),
      numTargetRowsUpdated: updates,
      numTargetRowsDeleted: deletes,
      numTargetRowsMatchedUpdated: found.counts.update,
      numTargetRowsMatchedDeleted: found.counts.delete,
      numTargetRowsNotMatchedBySourceUpdated: unmatched.counts.update,
      numTargetRowsNotMatchedBySourceDeleted: unmatched.counts.delete,
      numTargetFilesAdded: added.length,
      numTargetFilesRemoved: removed.length,
      numTargetBytesAdded: bytesOf(added),
      numTargetBytesRemoved: bytesOf(removed),
      scanTimeMs,
      rewriteTimeMs: edit.elapsedMs - scanTimeMs,
      executionTimeMs: edit.elapsedMs,
    };
    const [target, pairs] = [this.#rowsOf([]), this.#join("inner", this.#rowsOf([]))];
    const parameters = {
      predicate: [await describe(edit, pairs, this.#merge.condition)],
      matchedPredicates: await this.#describe(matched, pairs),
      notMatchedPredicates: await this.#describe(notMatched, this.#source),
      notMatchedBySourcePredicates: await this.#describe(bySource, target),
    };
    await edit.commit({ operation: "MERGE", parameters, metrics, added, removed });
    return [
      "num_affected_rows long, num_updated_rows long, num_deleted_rows long, num_inserted_rows long",
      [[updates + deletes + rowsIn(inserted), updates, deletes, rowsIn(inserted)]],
    ];
  }

  /** The place of the source's first column in a join with the table. */
  get #sourceStart(): number {
    return this.#edit.table.fields.length + 2;
  }

  #rowsOf(files: AddFile[]): Relation {
    return named(this.#edit.rowsOf(files), this.#alias);
  }

  #join(type: JoinType, left: Relation, on = this.#merge.condition): Relation {
    return { kind: "join", type, left, right: this.#source, on };
  }

  #describe(clauses: Clause[], rows: Relation): Promise<object[]> {
    return Promise.all(
      clauses.map(async ({ action, condition }) => ({
        predicate: condition && (await describe(this.#edit, rows, condition)),
        actionType: action,
      })),
    );
  }

  /** The source's columns begin at `start`. */
  #bound(clauses: Clause[], start: number): BoundClause[] {
    const fromSource = (field: Field): BoundClause["assignments"] => {
      const places = this.#sourceFields.flatMap(({ name }, place) => (sameName(name, field.name) ? place : []));
      if (places.length === 1) return [{ path: [field.name], value: ordinal(start + places[0]) }];
      if (places.length === 0 && (this.#evolves || generatorOf(field))) return [];
      const count = places.length === 0 ? "no column" : "several columns";
      return fail(
        `The source of the merge has ${count} \`${field.name}\`, which * needs. Give it one, or list the columns to set.`,
      );
    };
    return clauses.map(({ assignments, ...clause }) => ({
      ...clause,
      assignments:
        assignments === "all" ? this.#edit.table.fields.flatMap(fromSource) : withoutAlias(assignments, this.#alias),
    }));
  }

  /** Adds to the table the columns and fields that clauses set. */
  async #evolve(): Promise<void> {
    const { table } = this.#edit;
    const { matched, notMatched } = this.#merge;
    let { fields } = table;
    for (const clause of [...matched, ...notMatched]) {
      if (clause.assignments === "all") {
        fields = evolvedFields(fields, this.#sourceFields);
        continue;
      }
      const rows = clause.action === "insert" ? this.#source : this.#join("inner", this.#rowsOf([]));
      for (const { path, type } of await typed(this.#host, rows, withoutAlias(clause.assignments, this.#alias))) {
        const isOfSource = this.#sourceFields.some(({ name }) => sameName(name, path[0]));
        const nested = path.reduceRight((inner, name) => structOf([{ name, type: inner, nullable: true }]), type);
        if (isOfSource && nested.kind === "struct") fields = evolvedFields(fields, nested.fields);
      }
    }
    if (!isDeepStrictEqual(fields, table.fields)) this.#edit.transaction.define(DeltaDefinition.of({ fields }, table));
  }

  /** The table's columns that the condition equates with a column of the source. */
  async #keys(): Promise<{ place: number; value: Expression }[]> {
    const { fields } = this.#edit.table;
    let keys: { place: number; value: Expression }[] = [];
    const sides = conjunctsOf(this.#merge.condition).flatMap(test =>
      test.kind === "binary" && test.operator === "="
        ? [
            [test.left, test.right],
            [test.right, test.left],
          ]
        : [],
    );
    // Only while it is lowered can a relation say what its names mean.
    const asking = derive(this.#join("cross", this.#rowsOf([]), literal(true)), input => {
      keys = sides.flatMap(([own, other]) => {
        const [[place], [partner]] = [input.find(own), input.find(other)];
        if (!(place < fields.length && partner >= this.#sourceStart)) return [];
        const [a, b] = [input.fields[place], input.fields[partner]];
        const areAlike = sameType(a.type, b.type) || (isIntegral(a.type) && isIntegral(b.type));
        return areAlike && hasExactText(fields[place]) ? { place, value: ordinal(partner - this.#sourceStart) } : [];
      });
      return input.relation;
    });
    await this.#host.lower(asking);
    return keys;
  }

  async #surveySource(): Promise<{ sourceRows: number; bounds: Filter[] }> {
    const keys = await this.#keys();
    const extremes = keys.flatMap(({ value }) => ["min", "max"].map(name => castLoosely(call(name, value), STRING)));
    const survey = select(this.#source, [call("count", STAR), ...extremes]);
    const [[sourceRows, ...texts]] = await collect<[number, ...(string | null)[]]>(this.#host, LABEL, survey);
    const bounds = keys.flatMap(({ place: column }, index): Filter[] => {
      const [least, most] = texts.slice(2 * index);
      if (least === null || most === null) return [{ kind: "or", filters: [] }];
      return [
        { kind: "compare", column, operator: ">=", value: least },
        { kind: "compare", column, operator: "<=", value: most },
      ];
    });
    return { sourceRows, bounds };
  }

  /** `rows` have a file's number, a clause's number, and how many partners set the row. */
  async #tally(rows: Relation, clauses: Clause[], fileNumbered: (number: number) => AddFile): Promise<Findings> {
    const keys = [ordinal(0), ordinal(1)];
    const grouped = { ...select(rows, [...keys, call("count", STAR), call("max", ordinal(2))]), groupBy: [keys] };
    const tallies = await collect<[number, number | null, number, number]>(this.#host, LABEL, grouped);
    const [seen, changed] = [new Set<AddFile>(), new Set<AddFile>()];
    const counts = { update: 0, delete: 0 };
    const onlyDeletes = clauses.length === 1 && clauses[0].action === "delete" && !clauses[0].condition;
    for (const [number, clause, count, partners] of tallies.sort(([a], [b]) => a - b)) {
      seen.add(fileNumbered(number));
      if (clause === null) continue;
      if (partners > 1 && !onlyDeletes) {
        fail(
          "Several rows of the source match one row of the Delta table, so it is not clear which is to change it. " +
            "Nothing was changed. Keep one row for each key, as with dropDuplicates, or add to the merge's condition.",
        );
      }
      changed.add(fileNumbered(number));
      counts[clauses[clause].action as "update" | "delete"] += count;
    }
    return { seen: [...seen], changed: [...changed], counts };
  }

  async #findMatched(bounds: Filter[]): Promise<Findings> {
    const { matched, notMatched } = this.#merge;
    if (matched.length + notMatched.length === 0) return NOTHING_FOUND;
    const all = await this.#edit.allRows(bounds);
    const [file, row] = [ordinal(this.#sourceStart - 2), ordinal(this.#sourceStart - 1)];
    const pairs = select(this.#join("inner", named(all, this.#alias)), [file, row, clauseNumber(matched)]);
    const [keys, clause] = [[ordinal(0), ordinal(1)], ordinal(2)];
    const byRow = { ...select(pairs, [keys[0], call("min", clause), call("count", clause)]), groupBy: [keys] };
    return this.#tally(byRow, matched, number => all.fileNumbered(number));
  }

  async #findUnmatched(): Promise<Findings> {
    const clauses = this.#merge.notMatchedBySource;
    if (clauses.length === 0) return NOTHING_FOUND;
    const all = await this.#edit.allRows();
    const taken = filter(named(all, this.#alias), anyOf(clauses.map(({ condition = literal(true) }) => condition)));
    const rows = select(this.#join("anti", taken), [plainColumn(FILE_NUMBER.name), clauseNumber(clauses), literal(1)]);
    return this.#tally(rows, clauses, number => all.fileNumbered(number));
  }

  /** What becomes of the rows of some files. */
  async #rewritten(files: AddFile[]): Promise<Relation | undefined> {
    const { condition, matched, notMatchedBySource } = this.#merge;
    if (matched.length + notMatchedBySource.length === 0) return undefined;
    const after = (rows: Relation, clauses: BoundClause[]): Promise<Relation> =>
      afterClauses(this.#host, this.#edit.table, rows, clauses);
    const hasPartner = not(isNull(plainColumn(IN_SOURCE)));
    const clauses = this.#bound(matched, this.#sourceStart).map(clause => ({
      ...clause,
      condition: clause.condition ? binary("AND", hasPartner, clause.condition) : hasPartner,
    }));
    // A partner that no clause takes is left out, so that a row with several such is not repeated.
    const tests = matched.flatMap(clause => clause.condition ?? []);
    const on = tests.length > 0 && tests.length === matched.length ? binary("AND", condition, anyOf(tests)) : condition;
    const paired = (rows: Relation): Promise<Relation> =>
      after(matched.length > 0 ? this.#join("left", rows, on) : rows, clauses);
    if (notMatchedBySource.length === 0) return paired(this.#rowsOf(files));
    const left = await paired(this.#join("semi", this.#rowsOf(files)));
    const right = await after(this.#join("anti", this.#rowsOf(files)), this.#bound(notMatchedBySource, 0));
    return { kind: "set", operator: "UNION", all: true, left, right };
  }

  /** The new rows. Only the files `seen` have rows that match any of the source's. */
  async #inserted(seen: AddFile[]): Promise<Relation | undefined> {
    const { condition: on, notMatched } = this.#merge;
    if (notMatched.length === 0) return undefined;
    const { table } = this.#edit;
    const unmatched: Relation =
      seen.length > 0
        ? { kind: "join", type: "anti", left: this.#source, right: this.#rowsOf(seen), on }
        : this.#source;
    const input = await afterClauses(this.#host, table, unmatched, this.#bound(notMatched, 0));
    // Otherwise each task would write a small file into each partition.
    const keys = table.partitionFields.map(field => ordinal(table.fields.indexOf(field)));
    return keys.length > 0 ? { kind: "repartition", input, keys } : input;
  }
}

async function attemptMerge(target: Target & { host: MergeHost }, merge: Merge): Promise<Answer> {
  const { host, log } = target;
  return TableEdit.run(target, await log.latest(), async edit => {
    const source = select(merge.source, [STAR, alias(literal(true), IN_SOURCE)]);
    host.persist(source, StorageLevel.MEMORY_AND_DISK, { isOnlyCopy: true });
    try {
      const { fields } = await host.lower(source);
      return await new Merger(edit, target, merge, source, fields.slice(0, -1)).run();
    } finally {
      host.unpersist(source);
    }
  });
}

/** A source that is read again may have changed, as a database does. So if some of it is lost, the merge begins again. */
export async function mergeInto(target: Target & { host: MergeHost }, merge: Merge): Promise<Answer> {
  checkClauses(merge);
  for (let attempts = 1; ; attempts++) {
    try {
      return await attemptMerge(target, merge);
    } catch (error) {
      if (!(error instanceof CheckpointLostError)) throw error;
      if (attempts === MAX_ATTEMPTS)
        fail(
          `The merge lost an executor ${attempts} times, and has changed nothing. Run it again once the cluster is steady.`,
        );
    }
  }
}
