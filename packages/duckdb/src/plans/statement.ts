import type { PlanColumn, PlanExpression } from "./expression.ts";
import type { ColumnOrder, Constants, Item, JoinKind, SetOperator } from "./nodes.ts";

export interface SelectClauses {
  where?: PlanExpression[];
  /** Each is a set of keys. */
  groupBy?: PlanColumn[][];
  orderBy?: ColumnOrder[];
  limit?: { count?: bigint; offset: bigint };
}

/** What users see of a statement. Its identity tells that the statements of several branches are one step. */
export interface StepName {
  label: string;
  /** For a step that only computes columns, the labels of those that are more than a cast. */
  computes?: string[];
}

/** What one task runs, as a tree. An `Input` is a table that the task opens. */
export type Statement<Input> = { name?: StepName } & (
  | ({ kind: "select"; items: Item[]; from: StatementSource<Input> } & SelectClauses)
  | { kind: "set"; operator: SetOperator; inputs: Statement<Input>[] }
  /** A query whose plan could not be read. It may call any function. */
  | { kind: "text"; parts: (string | Statement<Input>)[] }
);

export type StatementSource<Input> =
  | Statement<Input>
  | Constants
  | { kind: "input"; input: Input }
  | {
      kind: "join";
      type: JoinKind;
      inputs: Statement<Input>[];
      conditions: PlanExpression[];
      mark?: PlanColumn;
    };

export function inputsIn<Input>(source: StatementSource<Input>): Input[] {
  if (source.kind === "input") return [source.input];
  if (source.kind === "select") return inputsIn(source.from);
  if (source.kind === "text") return source.parts.flatMap(part => (typeof part === "string" ? [] : inputsIn(part)));
  return "inputs" in source ? source.inputs.flatMap(inputsIn) : [];
}

export function withInputs<Input>(statement: Statement<Input>, change: (input: Input) => Input): Statement<Input> {
  const changed = <Source extends StatementSource<Input>>(source: Source): Source => {
    if (source.kind === "input") return { ...source, input: change(source.input) };
    if (source.kind === "select") return { ...source, from: changed(source.from) };
    if (source.kind === "text")
      return { ...source, parts: source.parts.map(part => (typeof part === "string" ? part : changed(part))) };
    return "inputs" in source ? { ...source, inputs: source.inputs.map(changed) } : source;
  };
  return changed(statement);
}
