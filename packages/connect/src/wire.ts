// Spark's protocol as plain objects. Each handler states the fields that it reads.
import path from "node:path";
import type * as grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";
import { HibanaError, once, PACKAGE_ROOT } from "#base";
import { definitionOf } from "#protocol";

/** As in Spark. */
export const MAX_MESSAGE_BYTES: number = 128 * 2 ** 20;
/** Twice Spark's. A step of a DataFrame takes two levels, and so does an operator. */
const MAX_DEPTH = 2048;
/** A decoded field takes far more memory than its bytes. Most fields are two integers on the wire. */
const MAX_INTEGERS = 4_000_000;

const DECODING = { longs: String, enums: String, oneofs: true, defaults: true };

/** A message of which one field is set. The property `Key` has that field's name. */
export type OneOf<Key extends string> = { [key in Key]?: string } & Record<string, unknown>;

export type RelationMessage = OneOf<"relType"> & { common?: { planId?: string } | null };
export type ExpressionMessage = OneOf<"exprType">;
export type LiteralMessage = OneOf<"literalType">;
export type TypeMessage = OneOf<"kind">;
export type PlanMessage = { root?: RelationMessage; command?: OneOf<"commandType"> };

/** What to do for each field of a `OneOf`. */
export type Handlers<Context, Result> = Record<string, (message: never, context: Context) => Result>;

const schema = once(() => {
  protobuf.util.recursionLimit = protobuf.Reader.recursionLimit = MAX_DEPTH;
  const root = new protobuf.Root();
  root.resolvePath = (_, file) => path.join(PACKAGE_ROOT, "proto", file);
  return root.loadSync(["spark/connect/base.proto", "google/rpc/status.proto", "google/rpc/error_details.proto"]);
});

function decode(type: protobuf.Type, bytes: Buffer): object {
  const reader = protobuf.Reader.create(bytes);
  const { uint32 } = reader;
  let integers = 0;
  reader.uint32 = () => {
    if (++integers > MAX_INTEGERS) throw new Error(`over ${MAX_INTEGERS / 2} fields`);
    return uint32.call(reader);
  };
  try {
    return type.toObject(type.decode(reader), DECODING);
  } catch (error) {
    return new HibanaError(
      `This request cannot be read (${(error as Error).message}). A plan may be about ${MAX_DEPTH / 2} steps or ` +
        "operators deep: cut a longer one with localCheckpoint(), and put many values in a DataFrame.",
    );
  }
}

/** A request that cannot be read arrives as an error, so that the handler can report it as it does any other. */
export const connectService = (): grpc.ServiceDefinition =>
  definitionOf(schema().lookupService("spark.connect.SparkConnectService"), type => bytes => decode(type, bytes));

export function decodeAs<Message>(typeName: string, bytes: Buffer): Message {
  const message = decode(schema().lookupType(typeName), bytes);
  if (message instanceof Error) throw message;
  return message as Message;
}

export function encode(typeName: string, value: object): Buffer {
  const type = schema().lookupType(typeName);
  return type.encode(type.fromObject(value)).finish() as Buffer;
}
