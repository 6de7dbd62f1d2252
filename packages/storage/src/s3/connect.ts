// The driver finds the endpoint and the credentials, and tasks ask it for them, so both always reach the same store.
import { createHash } from "node:crypto";
import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { sweepS3AtDeath } from "../commit/sweeper.ts";
import { limiter } from "../concurrency.ts";
import type { CallDriver, FileSystem } from "../file-system.ts";
import { s3Files } from "./s3-files.ts";

/** What the user has set. The AWS SDK's own variables and files fill in the rest. */
export interface S3Options {
  endpoint?: string;
  region?: string;
  pathStyle?: boolean;
  /** For an endpoint that names no scheme. */
  usesTls?: boolean;
  anonymous: boolean;
  accessKey?: string;
  secretKey?: string;
  sessionToken?: string;
}

type Credentials = Awaited<ReturnType<S3Client["config"]["credentials"]>>;

interface S3Target {
  endpoint?: string;
  region: string;
  pathStyle: boolean;
  anonymous: boolean;
}

export interface S3Connection {
  files: FileSystem;
  /** The answers to a task's calls. */
  target: S3Target;
  credentials(): Promise<Credentials>;
}

export interface SweepOrder {
  folder: string;
  target: S3Target;
  proxy: string;
  credentials?: Omit<Credentials, "expiration">;
}

const MAX_ATTEMPTS = 6;
const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 120_000;

/** The SDK has 50 sockets, and counts the wait for one as time spent connecting. */
const REQUESTS_AT_ONCE = 40;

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

/** What HTTPS_PROXY and NO_PROXY say on this machine, or "". */
function proxyFor({ endpoint, region }: S3Target): string {
  const url = endpoint ?? `https://s3.${region}.amazonaws.com`;
  const isNamed = process.env.HTTPS_PROXY || process.env.https_proxy;
  return isNamed && url.startsWith("https:") ? getProxyForUrl(url) : "";
}

export function connect(
  target: S3Target,
  credentials: () => Promise<Credentials>,
  proxy: string = proxyFor(target),
): FileSystem {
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
      httpsAgent: proxy ? new HttpsProxyAgent(proxy, { keepAlive: true }) : undefined,
    },
  });
  limitRequests(client);
  sendDigestsOnDemand(client);
  return s3Files(client, target.endpoint);
}

export async function s3ForDriver(options: S3Options): Promise<S3Connection> {
  const { accessKey: accessKeyId, secretKey: secretAccessKey = "", sessionToken } = options;
  const { config } = newClient({
    region: options.region,
    credentials: accessKeyId ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
  });
  const given = options.endpoint ?? (await config.serviceConfiguredEndpoint?.());
  const endpoint =
    given && !given.includes("://") ? `${options.usesTls === false ? "http" : "https"}://${given}` : given;
  const target: S3Target = {
    endpoint,
    region: options.region ?? endpoint?.match(ENDPOINT_REGION)?.[1] ?? (await config.region().catch(() => "us-east-1")),
    pathStyle: options.pathStyle ?? endpoint !== undefined,
    anonymous: options.anonymous,
  };
  const credentials = async (): Promise<Credentials> => {
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = await config.credentials();
    return { accessKeyId, secretAccessKey, sessionToken, expiration };
  };
  const orderFor = async (folder: string): Promise<SweepOrder> => {
    const order = { folder, target, proxy: proxyFor(target) };
    if (target.anonymous) return order;
    const { expiration: _, ...keys } = await credentials();
    return { ...order, credentials: keys };
  };
  const removeAtDeath = (folder: string): (() => void) => sweepS3AtDeath(orderFor(folder));
  return { files: { ...connect(target, credentials), removeAtDeath }, target, credentials };
}

// A slot serves one application, so its connections outlive the task. Only a running task can call the driver.
let slotFiles: FileSystem | undefined;
let callOfLatestTask: CallDriver;

export async function s3ForTask(callDriver: CallDriver): Promise<FileSystem> {
  callOfLatestTask = callDriver;
  slotFiles ??= connect((await callDriver("s3-target", null)) as S3Target, async () => {
    const credentials = (await callOfLatestTask("s3-credentials", null)) as Credentials;
    return { ...credentials, expiration: credentials.expiration && new Date(credentials.expiration) };
  });
  return slotFiles;
}
