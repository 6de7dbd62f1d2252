// The two calls that carry plans: AnalyzePlan and ExecutePlan.
import { structOf } from "#schema";
import { type DataFrame, type Observation, StructType } from "#sql";
import { dispatch, invalid } from "../errors.ts";
import type { Handlers, OneOf, PlanMessage, RelationMessage } from "../wire.ts";
import { batchesOf, columnsOf } from "./answers.ts";
import { runCommand } from "./commands.ts";
import type { Plan } from "./contract.ts";
import { type LevelMessage, levelMessage, levelOf } from "./storage-levels.ts";
import { fieldsOf, typeMessage, typeOfText } from "./types.ts";

/** The release whose protocol and answers hibana follows. Libraries choose their calls by it. */
const SPARK_VERSION = "4.1.2";

type OfPlan = { plan: PlanMessage };
type OfRelation = { relation: RelationMessage; storageLevel?: LevelMessage };

const rootOf = (message: PlanMessage | null, plan: Plan): DataFrame =>
  plan.frame(message?.root ?? invalid("The request lacks a plan, or has a compressed one."));

const schemaOf = async (frame: DataFrame): Promise<object> => typeMessage(structOf(await columnsOf(frame)));

/** Each gives the field of the response that has its own name. */
const ANALYSES: Handlers<Plan, Promise<object>> = {
  schema: async (message: OfPlan, plan) => ({ schema: await schemaOf(rootOf(message.plan, plan)) }),
  treeString: async (message: OfPlan & { level?: number }, plan) => ({
    treeString: (await rootOf(message.plan, plan).schema()).treeString(message.level || undefined),
  }),
  explain: async (message: OfPlan, plan) => {
    const { workspace, relation } = rootOf(message.plan, plan);
    return { explainString: `${await workspace.execution.explain(await workspace.lower(relation))}\n` };
  },
  isLocal: async (message: OfPlan, plan) => {
    await columnsOf(rootOf(message.plan, plan));
    return { isLocal: message.plan.root!.relType === "localRelation" };
  },
  isStreaming: async (message: OfPlan, plan) => ({ isStreaming: rootOf(message.plan, plan).isStreaming }),
  inputFiles: async (message: OfPlan, plan) => ({ files: await rootOf(message.plan, plan).inputFiles() }),
  sameSemantics: async ({ targetPlan, otherPlan }: Record<string, PlanMessage>, plan) => ({
    result: await rootOf(targetPlan, plan).sameSemantics(rootOf(otherPlan, plan)),
  }),
  semanticHash: async (message: OfPlan, plan) => ({ result: await rootOf(message.plan, plan).semanticHash() }),
  sparkVersion: async () => ({ version: SPARK_VERSION }),
  ddlParse: async ({ ddlString }: { ddlString: string }) => ({ parsed: typeMessage(typeOfText(ddlString)) }),
  jsonToDdl: async ({ jsonString }: { jsonString: string }) => ({
    ddlString: StructType.of(fieldsOf(typeOfText(jsonString))).toDDL(),
  }),
  persist: async ({ relation, storageLevel }: OfRelation, plan) => {
    plan.frame(relation).persist(levelOf(storageLevel));
    return {};
  },
  unpersist: async ({ relation }: OfRelation, plan) => {
    plan.frame(relation).unpersist();
    return {};
  },
  getStorageLevel: async ({ relation }: OfRelation, plan) => ({
    storageLevel: levelMessage(plan.frame(relation).storageLevel),
  }),
};

export async function analyze(request: OneOf<"analyze">, plan: Plan): Promise<object> {
  const result = await dispatch("analysis", request, "analyze", ANALYSES, plan);
  return { [request.analyze!]: result };
}

/** The responses to a plan. Rows are computed only a little ahead of those that have been asked for. */
export async function* execute(
  message: PlanMessage | null,
  plan: Plan & { observed(): Observation[] },
): AsyncGenerator<object, void> {
  const command = message?.command;
  if (command) yield await runCommand(command, plan);
  else {
    const frame = rootOf(message, plan);
    yield { schema: await schemaOf(frame) };
    let startOffset = 0;
    for await (const { rows, ipc } of batchesOf(frame)) {
      yield { arrowBatch: { rowCount: rows, data: ipc, startOffset } };
      startOffset += rows;
    }
  }
  const readsRows = !command || /^(writeOperation|mergeInto)/.test(command.commandType!);
  const observed = readsRows ? plan.observed() : [];
  if (observed.length > 0) yield { observedMetrics: await Promise.all(observed.map(observation => observation.get)) };
}
