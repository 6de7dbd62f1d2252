import { createHash } from "node:crypto";
import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { limiter } from "../concurrency.ts";
import type { FileSystem } from "../file-system.ts";
import { proxyAgentFor } from "../http/proxy.ts";
import { CONNECT_TIMEOUT_MS, REQUESTS_AT_ONCE, SILENCE_TIMEOUT_MS } from "../stores/limits.ts";
import type { Access, Credentials, Store, StoreConfig } from "../stores/store.ts";
import { s3Files } from "./s3-files.ts";

interface S3Target {
  endpoint?: string;
  region: string;
  pathStyle: boolean;
  anonymous: boolean;
}

const MAX_ATTEMPTS = 6;

/** The region in the name of an AWS endpoint, such as `s3.eu-west-1.amazonaws.com`. */
const ENDPOINT_REGION = /[./]s3[.-](?:[\w-]+\.)*?([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com\b/;

function limitRequests(client: S3Client): void {
  const limited = limiter(REQUESTS_AT_ONCE);
  client.middlewareStack.add(next => request => limited(() => next(request)), { step: "initialize" });
}

/** A bucket with Object Lock takes no upload without a digest. Other buckets are spared the cost. */
function sendDigestsOnDemand(client: S3Client): void {
  let isDemanded = false;
  client.middlewareStack.add(
    next => async request => {
      const { Body } = request.input as { Body?: string | Uint8Array };
      if (Body === undefined) return next(request);
      try {
        if (!isDemanded) return await next(request);
      } catch (error) {
        if (!/content-md5/i.test((error as Error).message)) throw error;
        isDemanded = true;
      }
      const ContentMD5 = createHash("md5").update(Body).digest("base64");
      return next({ ...request, input: { ...request.input, ContentMD5 } });
    },
    { step: "initialize" },
  );
}

function newClient(config: S3ClientConfig): S3Client {
  // The version of the SDK is pinned, so its warning about later ones is of no use to the user.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  return new S3Client(config);
}

async function connect(access: Access<S3Target>): Promise<FileSystem> {
  const { target } = access;
  const credentials = async () => {
    const { secrets, expiresAtMs } = await access.credentials();
    const { accessKeyId = "", secretAccessKey = "", sessionToken } = secrets;
    return { accessKeyId, secretAccessKey, sessionToken, expiration: expiresAtMs ? new Date(expiresAtMs) : undefined };
  };
  const unsigned = { credentials: { accessKeyId: "", secretAccessKey: "" }, signer: { sign: async <R>(r: R) => r } };
  const client = newClient({
    ...(target.anonymous ? unsigned : { credentials }),
    endpoint: target.endpoint,
    ignoreConfiguredEndpointUrls: true,
    region: target.region,
    forcePathStyle: target.pathStyle,
    followRegionRedirects: true,
    maxAttempts: MAX_ATTEMPTS,
    // Most other stores refuse the trailing checksums that AWS takes.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: {
      connectionTimeout: CONNECT_TIMEOUT_MS,
      socketTimeout: SILENCE_TIMEOUT_MS,
      httpsAgent: proxyAgentFor(target.endpoint ?? `https://s3.${target.region}.amazonaws.com`),
    },
  });
  limitRequests(client);
  sendDigestsOnDemand(client);
  return s3Files(client, target.endpoint);
}

/** The AWS SDK's own variables and files fill in what the user has not set. */
async function find(_root: string, { settings, connection }: StoreConfig): Promise<Access<S3Target>> {
  const accessKeyId = connection["spark.hadoop.fs.s3a.access.key"];
  const secretAccessKey = connection["spark.hadoop.fs.s3a.secret.key"] ?? "";
  const sessionToken = connection["spark.hadoop.fs.s3a.session.token"];
  const region = settings["spark.hadoop.fs.s3a.endpoint.region"];
  const { config } = newClient({
    region,
    credentials: accessKeyId ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
  });
  const given = settings["spark.hadoop.fs.s3a.endpoint"] ?? (await config.serviceConfiguredEndpoint?.());
  const protocol = settings["spark.hadoop.fs.s3a.connection.ssl.enabled"] ? "https" : "http";
  const endpoint = given && !given.includes("://") ? `${protocol}://${given}` : given;
  const target: S3Target = {
    endpoint,
    region: region ?? endpoint?.match(ENDPOINT_REGION)?.[1] ?? (await config.region().catch(() => "us-east-1")),
    pathStyle: settings["spark.hadoop.fs.s3a.path.style.access"] ?? endpoint !== undefined,
    anonymous: settings["hibana.s3.anonymous"],
  };
  const credentials = async (): Promise<Credentials> => {
    if (target.anonymous) return { secrets: {} };
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = await config.credentials();
    return { secrets: { accessKeyId, secretAccessKey, sessionToken }, expiresAtMs: expiration?.getTime() };
  };
  return { target, credentials };
}

export const S3_STORE: Store<S3Target> = { find, connect };
