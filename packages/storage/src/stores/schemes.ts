// The URL schemes that are built in. Each store's code, and its SDK, is loaded when a path first names it.
import { HibanaError } from "#base";
import { isRemote, schemeOf } from "../paths.ts";
import type { Store } from "./store.ts";

export interface Scheme {
  /** The scheme that this one is another name for. */
  sameAs?: string;
  /** What must stand between `//` and the path, and what that is called. */
  authority: { pattern: RegExp; name: string };
  example: string;
  /** Where credentials go, in place of the URL. */
  signIn: string;
  /** Set where a URL names one file just as it is written, so that `?` begins a query and is no wildcard. */
  isLiteral?: boolean;
  load(): Promise<Store>;
}

const BUCKET = { pattern: /^[\w.-]+$/, name: "bucket" };
const HOST = /^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i;

const S3: Scheme = {
  sameAs: "s3",
  authority: BUCKET,
  example: "bucket/path",
  signIn: "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
  load: async () => (await import("../s3/connect.ts")).S3_STORE,
};

const AZURE: Scheme = {
  authority: { pattern: /^[$a-z0-9-]+@[a-z0-9]+\.(dfs|blob)\.[a-z0-9.-]+$/, name: "container and account" },
  example: "container@account.dfs.core.windows.net/path",
  signIn: "Set spark.hadoop.fs.azure.account.key",
  load: async () => (await import("../azure/azure-store.ts")).AZURE_STORE,
};

const GOOGLE: Scheme = {
  authority: BUCKET,
  example: "bucket/path",
  signIn: "Set GOOGLE_APPLICATION_CREDENTIALS",
  load: async () => (await import("../google/google-store.ts")).GOOGLE_STORE,
};

const HDFS: Scheme = {
  authority: { pattern: HOST, name: "NameNode" },
  example: "namenode/path",
  signIn: "Set HADOOP_USER_NAME or hibana.hdfs.delegationToken",
  load: async () => (await import("../hdfs/hdfs-store.ts")).HDFS_STORE,
};

const WEB: Scheme = {
  authority: { pattern: HOST, name: "host" },
  example: "host/path",
  signIn: "Use a signed URL",
  isLiteral: true,
  load: async () => (await import("../http/web-store.ts")).WEB_STORE,
};

export const SCHEMES: ReadonlyMap<string, Scheme> = new Map([
  ...["s3", "s3a", "s3n"].map(name => [name, S3] as const),
  ...["abfss", "abfs", "wasbs", "wasb"].map(name => [name, AZURE] as const),
  ["gs", GOOGLE],
  ...["hdfs", "webhdfs", "swebhdfs"].map(name => [name, HDFS] as const),
  ...["https", "http"].map(name => [name, WEB] as const),
]);

export const isLiteralUrl = (path: string): boolean =>
  isRemote(path) && SCHEMES.get(schemeOf(path))?.isLiteral === true;

export function loadStore(scheme: string): Promise<Store> {
  const known = SCHEMES.get(scheme);
  if (known) return known.load();
  throw new HibanaError(
    `The scheme ${scheme}:// is not supported. Use a plain path or one of file, ${[...SCHEMES.keys()].join(", ")}; ` +
      "or add it with sc.registerFileSystem.",
  );
}
