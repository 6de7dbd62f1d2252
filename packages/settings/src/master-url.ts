import { availableCores, HibanaError } from "#base";

export const DEFAULT_MASTER_PORT = 7077;
const MAX_LOCAL_CORES = 256;

export type Master =
  /** `maxFailures` is the second number of Spark's `local[N,F]`. */
  | { kind: "local"; cores: number; maxFailures?: number }
  /** `address` is `host:port`. */
  | { kind: "cluster"; address: string };

const START_ONE = "Start a cluster with `hibana cluster`, or with `hibana master` and `hibana executor`, and use";

const ADVICE: [RegExp, string][] = [
  [/^spark:/i, `hibana cannot join a Spark cluster. ${START_ONE} hibana://host:7077.`],
  [/^(yarn|mesos)/i, `hibana does not run on YARN or Mesos. ${START_ONE} hibana://host:7077.`],
  [/^k8s:/i, "Deploy hibana's Kubernetes manifests, and use hibana://hibana-master:7077."],
  [/^local-cluster/i, `${START_ONE} hibana://127.0.0.1:7077.`],
  [/^local(?!host)/i, `Write local, local[*], or local[N] with N from 1 to ${MAX_LOCAL_CORES}.`],
  [/^(hibana:|[\w.-]+:\d+$)/i, "Write hibana://host:port, such as hibana://127.0.0.1:7077."],
  [/^/, "Use local, local[N], local[*] or hibana://host:7077."],
];

function parseLocal(url: string): Master | undefined {
  const match = /^local(?:\[(\*|\d+)(?:, *([1-9]\d*))?\])?$/.exec(url);
  if (!match) return undefined;
  const [, count = "1", failures] = match;
  const cores = count === "*" ? Math.min(availableCores(), MAX_LOCAL_CORES) : Number(count);
  if (cores < 1 || cores > MAX_LOCAL_CORES) return undefined;
  return { kind: "local", cores, ...(failures && { maxFailures: Number(failures) }) };
}

function parseCluster(url: string): Master | undefined {
  const [, host, port = DEFAULT_MASTER_PORT] = /^hibana:\/\/([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?\/?$/i.exec(url) ?? [];
  const valid = host && Number(port) >= 1 && Number(port) <= 65_535;
  return valid ? { kind: "cluster", address: `${host}:${Number(port)}` } : undefined;
}

export function parseMasterUrl(url: string): Master {
  const master = parseLocal(url) ?? parseCluster(url);
  if (master) return master;
  const [, advice] = ADVICE.find(([pattern]) => pattern.test(url))!;
  // Someone may have tried to put the token in the URL.
  const shown = url.replace(/\/\/.*@/, "//…@").replace(/\?.*/, "?…");
  throw new HibanaError(`${JSON.stringify(shown)} is not a master URL. ${advice}`);
}

/** The `host:port` of a URL that must name a cluster. */
export function masterAddress(url: string): string {
  const master = parseMasterUrl(url);
  if (master.kind === "cluster") return master.address;
  throw new HibanaError(`${url} is not a cluster. Give a master URL such as hibana://127.0.0.1:7077.`);
}

/** The cluster that a client means when it names none. */
export function defaultClusterUrl(): string {
  return process.env.HIBANA_MASTER || `hibana://127.0.0.1:${DEFAULT_MASTER_PORT}`;
}
