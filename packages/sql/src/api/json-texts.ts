// `read.json` of an RDD of strings: a job infers the columns, and `from_json` reads each string.
import { jsonTextOptions, library, mapPartitions, RDD, rereadable } from "#driver";
import { mergeJsonColumns } from "#formats";
import { arrayOf, column, type Field, fail, jsonOfType, STRING, structOf } from "#schema";
import { Deferred } from "../model/deferred.ts";
import { call, literal, ordinal } from "../model/expression.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { Workspace } from "./workspace.ts";

const METHOD = "read.json";

export function fromJsonTexts(workspace: Workspace, given: RDD<unknown>, options: object, schema?: Field[]): Relation {
  const { application } = workspace.context;
  const reading = jsonTextOptions(application, METHOD, options);
  const texts = schema ? given : new RDD(rereadable(METHOD, RDD.lineageOf(METHOD, given, application)));
  const inferred = new Deferred(async () => {
    const evidence = mapPartitions(
      METHOD,
      [RDD.lineageOf(METHOD, texts, application)],
      library("jsonEvidence", reading),
    );
    return mergeJsonColumns(await new RDD<never>(evidence).collect(), reading.inference);
  });
  const source = new Deferred(async () => workspace.execution.fromRdd(texts, [column("value", STRING)]));
  const pairs = Object.entries({ ...options, mode: "FAILFAST" }).flatMap(pair => pair.map(String));
  return derive({ kind: "source", source }, input => {
    const fields = schema ?? inferred.now();
    if (fields.length === 0) fail(`${METHOD} found no columns in the RDD. Give a schema.`);
    // To from_json, a lone object is an array of one.
    const type = JSON.stringify(jsonOfType(arrayOf(structOf(fields))));
    return select(input.relation, [
      call("inline", call("from_json", ordinal(0), literal(type), call("map", ...pairs.map(text => literal(text))))),
    ]);
  });
}
