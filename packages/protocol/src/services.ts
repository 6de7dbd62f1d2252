import path from "node:path";
import type * as grpc from "@grpc/grpc-js";
import { loadSync, type PackageDefinition } from "@grpc/proto-loader";
import { PACKAGE_ROOT } from "#base";

let definitions: PackageDefinition | undefined;

export function serviceDefinition(name: "Master" | "Executor"): grpc.ServiceDefinition {
  const files = ["master.proto", "executor.proto"].map(file => path.join(PACKAGE_ROOT, "proto", file));
  definitions ??= loadSync(files, { longs: Number, defaults: true });
  return definitions[`hibana.${name}`] as grpc.ServiceDefinition;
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
