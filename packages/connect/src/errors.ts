// Errors as gRPC carries them, with what PySpark needs to raise its own classes.
import * as grpc from "@grpc/grpc-js";
import { HibanaError } from "#base";
import { JobCancelledError } from "#driver";
import { PYTHON_EXCEPTION, QUERY_TOO_DEEP } from "#plan";
import { SparkThrowable, sparkError } from "#schema";
import { encode, type Handlers, type OneOf } from "./wire.ts";

/** By the name of our class. */
const JAVA_CLASSES: Record<string, string> = {
  AnalysisException: "org.apache.spark.sql.AnalysisException",
  ParseException: "org.apache.spark.sql.catalyst.parser.ParseException",
  ArithmeticException: "java.lang.ArithmeticException",
  ArrayIndexOutOfBoundsException: "java.lang.ArrayIndexOutOfBoundsException",
  DateTimeException: "java.time.DateTimeException",
  IllegalArgumentException: "java.lang.IllegalArgumentException",
  NumberFormatException: "java.lang.NumberFormatException",
  SparkRuntimeException: "org.apache.spark.SparkRuntimeException",
  UnsupportedOperationException: "java.lang.UnsupportedOperationException",
};
const ANY_OTHER = "org.apache.spark.SparkException";

/** Clients refuse trailers of over 8 KB, and these hold the message twice, once with every byte escaped. */
const MAX_TRAILER_TEXT_BYTES = 1400;

/** A fault that only this protocol has. Clients look for some of these conditions. */
export class ConnectError extends HibanaError {
  readonly condition: string;
  readonly javaClass: string;

  constructor(condition: string, message: string, javaClass: string = ANY_OTHER) {
    super(message);
    this.condition = condition;
    this.javaClass = javaClass;
  }
}

export function refuse(what: string, cure = ""): never {
  throw sparkError("UNSUPPORTED_CALL.WITHOUT_SUGGESTION", `hibana does not serve ${what}. ${cure}`.trim());
}

/** Handlers that refuse each of the fields named. */
export const refusing = (fields: string, what: string, cure?: string): Handlers<unknown, never> =>
  Object.fromEntries(fields.split(" ").map(field => [field, () => refuse(what, cure)]));

export function invalid(problem: string): never {
  throw new ConnectError("INVALID_PLAN_INPUT", problem, "org.apache.spark.sql.connect.common.InvalidPlanInput");
}

/** Calls the handler of the field that is set. `what` is the kind of message, for errors. */
export function dispatch<Key extends string, Context, Result>(
  what: string,
  message: OneOf<Key> | null | undefined,
  key: Key,
  handlers: Handlers<Context, Result>,
  context: Context,
): Result {
  const field = message?.[key] ?? invalid(`The request lacks a ${what}, or has one that Spark 4.1 does not know.`);
  return (handlers[field] ?? refuse(`the ${what} ${field}`))(message![field] as never, context);
}

export interface Failure {
  message: string;
  javaClass: string;
  condition?: string;
  sqlState?: string;
}

function classOf(error: Error): Omit<Failure, "message"> {
  if (error instanceof ConnectError) return { javaClass: error.javaClass, condition: error.condition };
  if (error instanceof JobCancelledError) return { javaClass: ANY_OTHER, condition: "OPERATION_CANCELED" };
  const javaClass = JAVA_CLASSES[error.name] ?? ANY_OTHER;
  if (!(error instanceof SparkThrowable)) return { javaClass };
  return { javaClass, condition: error.code, sqlState: error.getSqlState() ?? undefined };
}

export function failureOf(error: Error): Failure {
  const { cause } = error;
  if (cause instanceof Error && cause.name === PYTHON_EXCEPTION)
    return { javaClass: "org.apache.spark.api.python.PythonException", message: cause.message };
  const known = classOf(error);
  const text = error instanceof RangeError && error.message.includes("call stack") ? QUERY_TOO_DEEP : error.message;
  return { ...known, message: known.condition ? `[${known.condition}] ${text}` : text };
}

/** `keep` stores a failure whose message is cut here, and gives the id by which the client can fetch it whole. */
export function statusOf(failure: Failure, keep?: (failure: Failure) => string): grpc.StatusObject {
  const { javaClass, condition, sqlState } = failure;
  const bytes = Buffer.from(failure.message);
  const errorId = bytes.length > MAX_TRAILER_TEXT_BYTES ? keep?.(failure) : undefined;
  const message = bytes.toString("utf8", 0, MAX_TRAILER_TEXT_BYTES);
  const facts = Object.entries({ classes: JSON.stringify([javaClass]), errorClass: condition, sqlState, errorId });
  const info = encode("google.rpc.ErrorInfo", {
    reason: javaClass,
    domain: "org.apache.spark",
    metadata: Object.fromEntries(facts.filter(([, fact]) => fact !== undefined)),
  });
  const code = grpc.status.INTERNAL;
  const details = [{ type_url: "type.googleapis.com/google.rpc.ErrorInfo", value: info }];
  const metadata = new grpc.Metadata();
  metadata.set("grpc-status-details-bin", encode("google.rpc.Status", { code, message, details }));
  return { code, details: message, metadata };
}
