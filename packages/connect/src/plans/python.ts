// The messages that carry a pickled Python function. Only a slot's Python child ever opens the pickle.
import type { PythonFunction } from "#plan";
import { type DataType, fail, holdsType, NULL } from "#schema";
import { applyPythonToGroups, type DataFrame, type Expression, mapInPython, type UserFunction } from "#sql";
import { invalid, refuse, refusing } from "../errors.ts";
import type { ExpressionMessage, Handlers, RelationMessage, TypeMessage } from "../wire.ts";
import type { Plan, Unary } from "./contract.ts";
import { fieldsOf, typeOf } from "./types.ts";

export interface FunctionMessage {
  functionName: string;
  deterministic: boolean;
  arguments: ExpressionMessage[];
  /** Unset for a function of Scala's or Java's. */
  pythonUdf?: { outputType: TypeMessage; evalType: number; command: Uint8Array; pythonVer: string };
}

interface GroupMapMessage extends Unary<{ func: FunctionMessage }> {
  groupingExpressions: ExpressionMessage[];
}

interface CoGroupMapMessage extends Unary<{ func: FunctionMessage }> {
  other: RelationMessage;
  inputGroupingExpressions: ExpressionMessage[];
  otherGroupingExpressions: ExpressionMessage[];
}

/** The methods that are served in each place, by PySpark's `PythonEvalType`. */
type Methods = Record<number, string>;
const SCALARS: Methods = {
  100: "udf",
  101: "udf",
  200: "pandas_udf",
  204: "pandas_udf",
  250: "arrow_udf",
  251: "arrow_udf",
};
const MAPS: Methods = { 205: "mapInPandas", 207: "mapInArrow" };
const GROUP_MAPS: Methods = { 201: "applyInPandas", 209: "applyInArrow", 215: "applyInArrow", 216: "applyInPandas" };
const COGROUP_MAPS: Methods = { 206: "applyInPandas", 210: "applyInArrow" };

const REFUSED: Record<number, [what: string, cure?: string]> = {
  202: ["a pandas_udf that aggregates", "Use groupBy(…).applyInPandas."],
  252: ["an arrow_udf that aggregates", "Use groupBy(…).applyInArrow."],
  211: ["transformWithStateInPandas"],
  212: ["transformWithStateInPandas"],
  213: ["transformWithState"],
  214: ["transformWithState"],
};

const SETTINGS_READ = [
  "spark.sql.session.timeZone",
  "spark.sql.execution.arrow.maxRecordsPerBatch",
  "spark.sql.execution.pandas.convertToArrowArraySafely",
  "spark.sql.execution.pyspark.binaryAsBytes",
  "spark.sql.execution.pythonUDF.arrow.concurrency.level",
  "spark.sql.execution.pythonUDF.pandas.intToDecimalCoercionEnabled",
];

function read(
  message: FunctionMessage | null,
  methods: Methods,
  { spark, config, sessionId }: Plan,
): { method: string; returns: DataType; python(): PythonFunction } {
  const { functionName, pythonUdf } = message ?? invalid("The request lacks a function.");
  const { command, evalType, pythonVer, outputType } =
    pythonUdf ?? refuse(`functions of Scala or Java, such as ${functionName}`);
  const [what, cure] = REFUSED[evalType] ?? [`a Python function of eval type ${evalType} in this place`];
  const method = methods[evalType] ?? refuse(what, cure);
  const declared = typeOf(outputType);
  // `foreach` and `foreachPartition` declare a struct of no fields, which DuckDB cannot hold.
  const returns = declared.kind === "struct" && declared.fields.length === 0 ? NULL : declared;
  if (holdsType(returns, ({ kind }) => kind === "variant"))
    fail(`The Python function ${functionName} cannot give a variant. Give JSON, and use parse_json.`);
  // A copy, so that the rest of the request is neither kept nor shipped.
  const pickle = new Uint8Array(command);
  const python = (): PythonFunction => ({
    command: pickle,
    evalType,
    version: pythonVer,
    python: spark.workspace.settings["spark.pyspark.python"],
    session: sessionId,
    conf: Object.fromEntries(SETTINGS_READ.map(key => [key, config.get(key)]).filter(([, value]) => value)),
  });
  return { method, returns, python };
}

function scalarFunction(message: FunctionMessage, plan: Plan): UserFunction {
  const { returns, python } = read(message, SCALARS, plan);
  const { functionName: name, deterministic: isDeterministic } = message;
  return { name, returns, python, isDeterministic };
}

/** A call of a `udf` or a `pandas_udf`. */
export const functionCall = (message: FunctionMessage, plan: Plan): Expression => ({
  kind: "udf",
  function: scalarFunction(message, plan),
  args: message.arguments.map(plan.expression),
});

/** `spark.udf.register`. */
export const registerFunction = (message: FunctionMessage, plan: Plan): void =>
  plan.spark.workspace.register(scalarFunction(message, plan));

function applyToGroups(
  func: FunctionMessage,
  methods: Methods,
  sides: [RelationMessage, ExpressionMessage[]][],
  plan: Plan,
): DataFrame {
  const { method, returns, python } = read(func, methods, plan);
  const grouped = sides.map(([input, keys]) => ({ frame: plan.frame(input), keys: keys.map(plan.expression) }));
  return applyPythonToGroups(method, grouped, python, fieldsOf(returns));
}

export const PYTHON_RELATIONS: Handlers<Plan, DataFrame> = {
  mapPartitions: ({ input, func, isBarrier }: Unary<{ func: FunctionMessage; isBarrier?: boolean }>, plan) => {
    const { method, returns, python } = read(func, MAPS, plan);
    if (isBarrier) refuse(`${method} with barrier=True`);
    return mapInPython(method, plan.frame(input), python, fieldsOf(returns));
  },
  groupMap: ({ input, groupingExpressions, func }: GroupMapMessage, plan) =>
    applyToGroups(func, GROUP_MAPS, [[input, groupingExpressions]], plan),
  coGroupMap: (message: CoGroupMapMessage, plan) =>
    applyToGroups(
      message.func,
      COGROUP_MAPS,
      [
        [message.input, message.inputGroupingExpressions],
        [message.other, message.otherGroupingExpressions],
      ],
      plan,
    ),
  ...refusing("commonInlineUserDefinedTableFunction", "Python table functions", "Use explode, or a lateral join."),
  ...refusing("commonInlineUserDefinedDataSource", "Python data sources"),
};
