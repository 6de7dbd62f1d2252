import path from "node:path";
import type * as grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";
import { PACKAGE_ROOT } from "#base";

export type ServiceName = "Master" | "Executor";

const PROTO_FILES = ["master.proto", "executor.proto"].map(file => path.join(PACKAGE_ROOT, "proto", file));
const DECODING = { longs: Number, defaults: true };

export async function servedDefinitions(): Promise<(name: ServiceName) => grpc.ServiceDefinition> {
  const definitions = (await import("@grpc/proto-loader")).loadSync(PROTO_FILES, DECODING);
  return name => definitions[`hibana.${name}`] as grpc.ServiceDefinition;
}

let schema: protobuf.Root | undefined;

const encoder = (type: protobuf.Type) => (value: object) => type.encode(type.fromObject(value)).finish() as Buffer;
const decoder = (type: protobuf.Type) => (bytes: Buffer) => type.toObject(type.decode(bytes), DECODING);

/** The same for a client. proto-loader also builds descriptors for reflection, which would slow every program's start. */
export function serviceDefinition(name: ServiceName): grpc.ServiceDefinition {
  schema ??= protobuf.loadSync(PROTO_FILES);
  return definitionOf(schema.lookupService(`hibana.${name}`));
}

export function definitionOf(
  service: protobuf.Service,
  requestDecoder: (type: protobuf.Type) => (bytes: Buffer) => object = decoder,
): grpc.ServiceDefinition {
  const methods = service.methodsArray.map(method => {
    const [request, response] = [method.requestType, method.responseType].map(type => method.parent!.lookupType(type));
    const definition: grpc.MethodDefinition<object, object> = {
      path: `/${service.fullName.slice(1)}/${method.name}`,
      originalName: method.name.replace(/^./, letter => letter.toLowerCase()),
      requestStream: Boolean(method.requestStream),
      responseStream: Boolean(method.responseStream),
      requestSerialize: encoder(request),
      requestDeserialize: requestDecoder(request),
      responseSerialize: encoder(response),
      responseDeserialize: decoder(response),
    };
    return [method.name, definition];
  });
  return Object.fromEntries(methods);
}

export const AUTHORIZATION_HEADER = "authorization";
export const VERSION_HEADER = "hibana-version";

/** Bulk bytes travel in pieces of this size. gRPC's buffers count messages, so it also bounds their memory. */
export const CHUNK_BYTES: number = 256 * 2 ** 10;

/** A stream moves one window in each round trip, and HTTP/2's default is only 64 KiB. */
export const WINDOW_BYTES: number = 4 * 2 ** 20;

/** Room for a fetch that names the blocks of a million map tasks. */
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** What both ends of a connection set. A peer that is silent for `silenceMs` has all its calls ended. */
export function connectionOptions(silenceMs: number): grpc.ChannelOptions {
  return {
    "grpc.keepalive_time_ms": Math.ceil(silenceMs / 4),
    "grpc.keepalive_timeout_ms": Math.ceil((silenceMs * 3) / 4),
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    "grpc.enable_channelz": 0,
  };
}
