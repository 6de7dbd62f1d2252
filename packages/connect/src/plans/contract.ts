import type { SparkSession } from "#hibana";
import type { Column, DataFrame, Expression, Observation } from "#sql";
import type { Artifacts } from "../artifacts.ts";
import type { ClientConfig } from "../config.ts";
import type { ExpressionMessage, RelationMessage } from "../wire.ts";

/** What a client's plans refer to, beside the names that SQL knows. */
export interface PlanScope {
  readonly spark: SparkSession;
  /** The server's own id for the session, which no client can choose. */
  readonly sessionId: string;
  readonly config: ClientConfig;
  readonly artifacts: Artifacts;
  /** Checkpoints, and the results of statements, by the ids that the client was given. */
  readonly remoteFrames: Map<string, DataFrame>;
  /** How often the client has saved to each path. */
  readonly saves: Map<string, number>;
}

/** What is noted of one relation's DataFrame while it is made. */
export interface Notes {
  /** Whether the same message would still give the same DataFrame. */
  isCurrent?(): boolean;
  /** The size of the rows that it holds. */
  bytes?: number;
  observation?: Observation;
}

/** The translation of one request, as each of its parts sees it. */
export interface Plan extends PlanScope {
  frame(message: RelationMessage): DataFrame;
  /** The DataFrame that an expression names by its plan id. */
  frameWithId(id: string): DataFrame;
  /** Lets `frameWithId` find these, which stand beside the plan as its subqueries. */
  addReferences(messages: RelationMessage[]): void;
  expression(message: ExpressionMessage): Expression;
  column(message: ExpressionMessage): Column;
  /** Of the relation that is being translated. */
  readonly notes: Notes;
}

export type Unary<Fields = unknown> = Fields & { input: RelationMessage };
