import { lookup } from "node:dns/promises";
import net from "node:net";
import { createSecureContext } from "node:tls";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { HibanaError, http2ServersOf, VERSION } from "#base";
import type { DaemonSettings } from "#settings";
import {
  AUTHORIZATION_HEADER,
  connectionOptions,
  type ServiceName,
  servedDefinitions,
  VERSION_HEADER,
  WINDOW_BYTES,
} from "./services.ts";
import { bearerHeader, challengeHeader, findOrCreateToken, readNamedFile, secretsEqual } from "./token.ts";

/** Where and how a daemon may listen, checked once for all of its ports. */
export interface Endpoint {
  /** An IP address. */
  host: string;
  token: string;
  tls?: { cert: Buffer; key: Buffer };
  /** The daemon's settings, completed for the connections that it dials itself. */
  settings: DaemonSettings;
}

export interface RunningServer {
  port: number;
  close(): void;
}

export const joinHostPort = (host: string, port: number): string => `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;

export const isWildcard = (host: string): boolean => host === "0.0.0.0" || host === "::";

export const isLoopback = (host: string): boolean => /^(::1|localhost|127\.[\d.]+)$/.test(host);

function readTls(settings: DaemonSettings): Endpoint["tls"] {
  const { "hibana.tls.cert": cert, "hibana.tls.key": key, "hibana.tls.ca": ca } = settings;
  if (!cert && !key && !ca) return undefined;
  if (!cert || !key) throw new HibanaError("A daemon that uses TLS needs both --tls-cert and --tls-key.");
  const tls = { cert: readNamedFile(cert, "TLS certificate"), key: readNamedFile(key, "TLS key") };
  try {
    createSecureContext(tls);
  } catch (error) {
    throw new HibanaError(`${cert} and ${key} are not a PEM certificate and its key (${(error as Error).message}).`);
  }
  return tls;
}

export async function prepareEndpoint(settings: DaemonSettings): Promise<Endpoint> {
  const name = settings["hibana.host"];
  const tls = readTls(settings);
  const { address: host } = await lookup(name).catch(error => {
    throw new HibanaError(`Cannot find the address of --host ${name} (${error.code}).`);
  });
  if (!isLoopback(host) && !tls && !settings["hibana.trustedNetwork"]) {
    throw new HibanaError(
      `Listening on ${name} without TLS would show the token, which lets anyone run code here, to the network. ` +
        "Give --tls-cert and --tls-key, or --trusted-network if no stranger can read its traffic.",
    );
  }
  const token = findOrCreateToken(settings);
  const ca = settings["hibana.tls.ca"] ?? settings["hibana.tls.cert"];
  return { host, token, tls, settings: { ...settings, "hibana.token": token, "hibana.tls.ca": ca } };
}

/** `flag` is the option that chooses another port. */
export function listenError(error: Error, address: string, flag: string): HibanaError {
  if (error.message.includes("EADDRINUSE")) {
    return new HibanaError(`${address} is already in use. Stop what listens there, or choose another ${flag}.`);
  }
  const cause = /\bE[A-Z]{4,}\b/.exec(error.message)?.[0] ?? error.message;
  return new HibanaError(`Cannot listen on ${address} (${cause}). Check --host and ${flag}.`);
}

function refusal(path: string, metadata: grpc.Metadata, token: string): { code: grpc.status; details: string } | null {
  const given = String(metadata.get(AUTHORIZATION_HEADER)[0]);
  const nonce = path === "/hibana.Executor/Prove" ? /^Challenge (\w+)\./.exec(given)?.[1] : undefined;
  if (!secretsEqual(given, nonce ? challengeHeader(token, nonce) : bearerHeader(token))) {
    return { code: grpc.status.UNAUTHENTICATED, details: "The token is missing or wrong." };
  }
  const [version = VERSION] = metadata.get(VERSION_HEADER);
  if (version === VERSION) return null;
  const details = `The cluster runs hibana ${VERSION}, and this is ${version}. Install the same version on both sides.`;
  return { code: grpc.status.FAILED_PRECONDITION, details };
}

/** Judges a call by its headers. gRPC reads no message of a call whose headers were not passed on. */
function gate(token: string): grpc.ServerInterceptor {
  return (method, call) =>
    new grpc.ServerInterceptingCall(call, {
      start: next =>
        next({
          onReceiveMetadata(metadata, admit) {
            const refused = refusal(method.path, metadata, token);
            if (refused) call.sendStatus(refused);
            else admit(metadata);
          },
        }),
    });
}

/** grpc-js has no option for a server's window, which would hold uploads to 64 KiB a round trip. */
function widenWindows(server: grpc.Server): void {
  for (const http2Server of http2ServersOf(server)) {
    http2Server.updateSettings({ initialWindowSize: WINDOW_BYTES });
    http2Server.on("session", session => session.setLocalWindowSize(WINDOW_BYTES));
  }
}

export interface GrpcServer extends RunningServer {
  /** To be called before anything else is awaited, so that no call finds its method missing. */
  provide(service: ServiceName, handlers: grpc.UntypedServiceImplementation): void;
}

/** A server that admits only calls with the token. Its services must be added before anything else is awaited. */
export async function listen(
  { host, token, tls, settings }: Endpoint,
  wantedPort: number,
  options?: grpc.ServerOptions,
): Promise<{ server: grpc.Server; port: number }> {
  // It would print its own line about a port in use, beside ours.
  if (!process.env.GRPC_VERBOSITY) grpc.setLogVerbosity(grpc.logVerbosity.NONE);
  const server = new grpc.Server({
    ...connectionOptions(settings["spark.network.timeout"]),
    ...options,
    interceptors: [gate(token)],
  });
  const credentials = tls
    ? grpc.ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }])
    : grpc.ServerCredentials.createInsecure();
  const address = joinHostPort(host, wantedPort);
  const port = await promisify(server.bindAsync.bind(server))(address, credentials).catch(error => {
    throw listenError(error, address, "--port");
  });
  widenWindows(server);
  return { server, port };
}

export async function serve(endpoint: Endpoint, wantedPort: number): Promise<GrpcServer> {
  const definitionOf = await servedDefinitions();
  const { server, port } = await listen(endpoint, wantedPort);
  return {
    port,
    provide: (service, handlers) => server.addService(definitionOf(service), handlers),
    close: () => server.forceShutdown(),
  };
}
