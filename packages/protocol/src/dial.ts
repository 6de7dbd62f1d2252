import { randomBytes } from "node:crypto";
import net from "node:net";
import { checkServerIdentity } from "node:tls";
import * as grpc from "@grpc/grpc-js";
import { HibanaError, VERSION } from "#base";
import type { ConnectionSettings } from "#settings";
import { unary } from "./calls.ts";
import type { ExecutorClient } from "./generated/hibana/Executor.ts";
import type { MasterClient } from "./generated/hibana/Master.ts";
import type { Proof } from "./generated/hibana/Proof.ts";
import {
  AUTHORIZATION_HEADER,
  connectionOptions,
  type ServiceName,
  serviceDefinition,
  VERSION_HEADER,
  WINDOW_BYTES,
} from "./services.ts";
import { bearerHeader, challengeHeader, findToken, proofOf, readNamedFile, secretsEqual, tokenFile } from "./token.ts";

function transportSecurity(
  address: string,
  settings: ConnectionSettings,
): [grpc.ChannelCredentials, grpc.ChannelOptions] {
  const ca = settings["hibana.tls.ca"];
  if (!ca) return [grpc.credentials.createInsecure(), {}];
  const name = settings["hibana.tls.name"] ?? address.replace(/^\[|\]?:\d+$/g, "");
  const credentials = grpc.credentials.createSsl(readNamedFile(ca, "TLS authority's certificate"), null, null, {
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  });
  // The handshake may not name an IP address, though the certificate may.
  return [credentials, { "grpc.ssl_target_name_override": net.isIP(name) ? "hibana" : name }];
}

/**
 * Each client has a connection of its own, and its owner dials afresh after a failure. That looks the name up again
 * and leaves out gRPC's own backoff, which grows to minutes.
 */
function dial(service: ServiceName, address: string, settings: ConnectionSettings): grpc.Client {
  const token = findToken(settings);
  const [credentials, tlsOptions] = transportSecurity(address, settings);
  const Client = grpc.makeClientConstructor(serviceDefinition(service), service);
  return new Client(`dns:${address}`, credentials, {
    ...connectionOptions(settings["spark.network.timeout"]),
    ...tlsOptions,
    "grpc-node.flow_control_window": WINDOW_BYTES,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_http_proxy": 0,
    "grpc.enable_retries": 0,
    "grpc.service_config_disable_resolution": 1,
    callInvocationTransformer(call: grpc.CallProperties<unknown, unknown>) {
      const { metadata } = call;
      if (token && !metadata.get(AUTHORIZATION_HEADER).length) metadata.set(AUTHORIZATION_HEADER, bearerHeader(token));
      metadata.set(VERSION_HEADER, VERSION);
      return call;
    },
  });
}

/** How long to go on trying a master that has never answered, and how long to wait in each try. */
export function masterPatience(settings: ConnectionSettings): { retryMs: number; answerMs: number } {
  const givenMs = settings["hibana.connectTimeout"];
  return { retryMs: givenMs ?? 2000, answerMs: givenMs ?? 15_000 };
}

export function dialMaster(address: string, settings: ConnectionSettings): MasterClient {
  return dial("Master", address, settings) as MasterClient;
}

/**
 * Resolves once the address has proved to be this executor's. It may be a private address that means a stranger's
 * machine from here, so until then it is not sent the token.
 */
export async function dialExecutor(
  { id, address }: { id: string; address: string },
  settings: ConnectionSettings,
): Promise<ExecutorClient> {
  const token = findToken(settings) ?? "";
  const nonce = randomBytes(16).toString("hex");
  const metadata = new grpc.Metadata();
  metadata.set(AUTHORIZATION_HEADER, challengeHeader(token, nonce));
  const client = dial("Executor", address, settings) as ExecutorClient;
  try {
    const deadline = Date.now() + settings["spark.network.timeout"];
    const { mac } = await unary<Proof>(done => client.prove({ nonce }, metadata, { deadline }, done));
    if (!secretsEqual(mac, proofOf(token, id, nonce))) throw new Error(`what listens there is not ${id}`);
    // gRPC would reconnect unasked, to whoever has the address by then.
    whenDisconnected(client, () => client.close());
    return client;
  } catch (error) {
    client.close();
    throw new Error(`Cannot reach ${id} at ${address}: ${failureCause(error as Error)}`);
  }
}

/** A client that is no longer connected must be replaced. */
export function isConnected(client: grpc.Client): boolean {
  return client.getChannel().getConnectivityState(false) === grpc.connectivityState.READY;
}

export function whenDisconnected(client: grpc.Client, then: () => void): void {
  if (!isConnected(client)) then();
  else client.getChannel().watchConnectivityState(grpc.connectivityState.READY, Infinity, () => process.nextTick(then));
}

/** gRPC's account of a failure, without its boilerplate. */
export function failureCause(error: Error): string {
  const { details = error.message, code } = error as Partial<grpc.ServiceError>;
  if (code === grpc.status.DEADLINE_EXCEEDED) return "no answer";
  const boilerplate = /^No connection established\. Last error: (Error[^:]*: )?|\.? Resolution note:.*| \(\d{4}-.*/gs;
  return details.replace(boilerplate, "").trim() || "the connection was closed";
}

const REFUSALS = [
  grpc.status.FAILED_PRECONDITION,
  grpc.status.INVALID_ARGUMENT,
  grpc.status.NOT_FOUND,
  grpc.status.ABORTED,
];

/** The error for a failed call to the master, if trying again cannot help. */
export function refusalOf(error: Error, address: string, settings: ConnectionSettings): HibanaError | undefined {
  const { code, details } = error as grpc.ServiceError;
  if (REFUSALS.includes(code)) return new HibanaError(details);
  if (code === grpc.status.UNAUTHENTICATED) {
    const problem = findToken(settings) ? "refused the token" : `needs a token, and ${tokenFile(settings)} has none`;
    return new HibanaError(
      `The master at ${address} ${problem}. Set HIBANA_TOKEN to what \`hibana token\` prints on the master's machine.`,
    );
  }
  if (code === grpc.status.UNAVAILABLE && /certificate/i.test(details)) {
    return new HibanaError(
      `The certificate of the master at ${address} is not trusted (${failureCause(error)}). ` +
        "Check --tls-ca and --tls-name.",
    );
  }
  return undefined;
}

export function unreachableMaster(error: Error, address: string, settings: ConnectionSettings): HibanaError {
  const cause = failureCause(error);
  const tls = settings["hibana.tls.ca"] ? "that it uses TLS" : "that --tls-ca (HIBANA_TLS_CA) is set if it uses TLS";
  const advice = /ECONNREFUSED/.test(cause)
    ? "Start one with `hibana cluster` or `hibana master`, or check the master URL."
    : `Check the master URL, that the port is not the UI's, and ${tls}.`;
  return new HibanaError(`Cannot reach the master at ${address} (${cause}). ${advice}`);
}
