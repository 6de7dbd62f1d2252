// DataFrames of JavaScript records, in an array or an RDD.

import { HibanaError } from "#base";
import { type Lineage, RDD, requireIterable, requireText, rereadable, runAction } from "#driver";
import { inferFields } from "#schema";
import { CallSite } from "../errors.ts";
import type { Source } from "../execution/contract.ts";
import { Deferred } from "../model/deferred.ts";
import { derive, type Relation } from "../model/relation.ts";
import type { Several } from "./column.ts";
import { DataFrame } from "./frame/data-frame.ts";
import { arrowRelation, isArrow } from "./from-arrow.ts";
import { StructType, type TypeOrDdl } from "./schema.ts";
import { Workspace } from "./workspace.ts";

/** The columns' names, or their names and types as DDL such as `"id int, name string"`. */
export type Schema = TypeOrDdl | readonly string[];

const SAMPLED_PARTITIONS = 16;
const SAMPLED_RECORDS = 1000;

/** The first records of some partitions. A number does not say whether its column is whole, so one would not do. */
function sampleOf(label: string, lineage: Lineage): Promise<unknown[]> {
  return runAction(label, lineage, [], async action => {
    const all = Array.from({ length: await action.partitions() }, (_, index) => index);
    const spread = all.filter(index => index % Math.ceil(all.length / SAMPLED_PARTITIONS) === 0);
    const records = await action.collect({ limit: SAMPLED_RECORDS, partitions: spread });
    return records.length > 0 || spread.length === all.length ? records : action.collect({ limit: 1 });
  });
}

/** As in PySpark, columns past the last name keep their own. */
function renamed(input: Relation, names: readonly string[], at: CallSite): Relation {
  const named = derive(input, ({ relation, fields }) => ({
    kind: "alias",
    input: relation,
    columns: [...names, ...fields.slice(names.length).map(({ name }) => name)],
  }));
  return { ...named, at };
}

export function fromRecords(
  method: string,
  workspace: Workspace,
  records: RDD<unknown> | Iterable<unknown>,
  schema?: Schema | null,
): DataFrame {
  const { execution } = workspace;
  const names = Array.isArray(schema) ? schema.map(name => requireText("The name of a column", name)) : undefined;
  const fields = names || !schema ? undefined : StructType.fieldsOf(method, schema as TypeOrDdl);
  let source: Relation;
  if (records instanceof RDD) {
    const lineage = RDD.lineageOf(method, records, workspace.context.application);
    const find = async (): Promise<Source> => {
      if (fields) return execution.fromRdd(records, fields);
      const kept = rereadable(method, lineage);
      return execution.fromRdd(new RDD(kept), inferFields(await sampleOf(method, kept)), true);
    };
    source = { kind: "source", source: new Deferred(find) };
  } else if (isArrow(records)) {
    source = arrowRelation(workspace, [records], fields);
  } else {
    const rows = [...requireIterable(`${method}'s rows`, records)];
    const table = execution.fromRows(rows, fields ?? inferFields(rows));
    source = { kind: "source", source: new Deferred(async () => table) };
  }
  return new DataFrame(workspace, names ? renamed(source, names, new CallSite(method)) : source);
}

declare module "#driver" {
  interface RDD<T> {
    /**
     * The records as a DataFrame: objects by their keys, arrays by position, and any other value as one column.
     * Unless DDL gives the types, they are inferred from the first records of some partitions.
     * @example counts.toDF("word", "count"); counts.toDF("word string, count long")
     */
    toDF(...names: Several<string> | [StructType]): DataFrame;
  }
}

/** RDDs are made a layer below, where DataFrames are not known. */
export function installToDF(): void {
  RDD.prototype.toDF = function (this: RDD<unknown>, ...given) {
    const [first] = given;
    const isSchema = given.length === 1 && (first instanceof StructType || (typeof first === "string" && isDdl(first)));
    return fromRecords("toDF", Workspace.of(this.context), this, isSchema ? first : (given.flat() as string[]));
  };
}

/** A lone string is a column's name, unless it reads as names with types. */
function isDdl(text: string): boolean {
  return /^\s*(`.*?`|\w+)[\s:]+\w/.test(text) && (text.includes(",") || canParse(text));
}

function canParse(ddl: string): boolean {
  try {
    return StructType.fieldsOf("toDF", ddl).length > 0;
  } catch (error) {
    if (error instanceof HibanaError) return false;
    throw error;
  }
}
