// The messages that carry a pickled Python function.
import type { DataFrame, Expression } from "#sql";
import { refuse, refusing } from "../errors.ts";
import type { ExpressionMessage, Handlers, TypeMessage } from "../wire.ts";
import type { Plan } from "./contract.ts";

export interface FunctionMessage {
  functionName: string;
  deterministic: boolean;
  arguments: ExpressionMessage[];
  /** Unset for a function of Scala's or Java's. */
  pythonUdf?: { outputType: TypeMessage; evalType: number; command: Uint8Array; pythonVer: string };
}

const CURE = "Use the functions of pyspark.sql.functions.";

/** A call of a `udf` or a `pandas_udf`. */
export function functionCall({ functionName }: FunctionMessage, _plan: Plan): Expression {
  return refuse(`user-defined functions, such as ${functionName}`, CURE);
}

/** `spark.udf.register`. */
export function registerFunction({ functionName }: FunctionMessage, _plan: Plan): void {
  refuse(`user-defined functions, such as ${functionName}`, CURE);
}

export const PYTHON_RELATIONS: Handlers<Plan, DataFrame> = {
  ...refusing("mapPartitions", "mapInPandas, mapInArrow or foreach", CURE),
  ...refusing("groupMap coGroupMap", "applyInPandas or applyInArrow", CURE),
  ...refusing("commonInlineUserDefinedTableFunction", "Python table functions", "Use explode, or a lateral join."),
  ...refusing("commonInlineUserDefinedDataSource", "Python data sources"),
};
