// Finds the HTTP addresses of the NameNodes behind a root, in Hadoop's settings.
import os from "node:os";
import { HibanaError } from "#base";
import type { Access, StoreConfig } from "../stores/store.ts";

export interface HdfsTarget {
  /** Origins, of which one is active. */
  nameNodes: string[];
  user: string;
}

const DEFAULT_PORTS = { http: "9870", https: "9871" };

function addressesOf(
  { protocol, host, hostname, port }: URL,
  web: "http" | "https",
  conf: StoreConfig["conf"],
): string[] {
  if (protocol !== "hdfs:" && port) return [host];
  const setting = `spark.hadoop.dfs.namenode.${web}-address`;
  // With high availability, the host is the name of a service, and each NameNode has a key that adds its id.
  const ids = conf[`spark.hadoop.dfs.ha.namenodes.${hostname}`]?.split(",").map(id => `.${id.trim()}`) ?? [""];
  const named = ids.flatMap(id => conf[`${setting}.${hostname}${id}`]?.trim() ?? []);
  if (named.length > 0) return named;
  const general = conf[setting]?.trim().replace(/^0\.0\.0\.0:/, `${hostname}:`) ?? `${hostname}:${DEFAULT_PORTS[web]}`;
  if (general.startsWith(`${hostname}:`)) return [general];
  // To take it for every host would have paths on two clusters reach one.
  throw new HibanaError(
    `${setting} is ${general}, which is not the host of ${protocol}//${host}. Set ${setting}.${hostname} to that ` +
      "NameNode's host and port.",
  );
}

export async function findNameNodes(root: string, { conf, connection }: StoreConfig): Promise<Access<HdfsTarget>> {
  const url = new URL(root);
  const wantsTls = /^HTTPS_ONLY$/i.test(conf["spark.hadoop.dfs.http.policy"] ?? "");
  const web = url.protocol === "swebhdfs:" || (url.protocol === "hdfs:" && wantsTls) ? "https" : "http";
  const nameNodes = addressesOf(url, web, conf).map(address => {
    if (/^[^/]+:\d+$/.test(address)) return `${web}://${address}`;
    throw new HibanaError(`${address} is not the address of a NameNode. Write it as host:${DEFAULT_PORTS[web]}.`);
  });
  const user = process.env.HADOOP_USER_NAME || os.userInfo().username;
  const secrets = { delegation: connection["hibana.hdfs.delegationToken"] };
  return { target: { nameNodes, user }, credentials: async () => ({ secrets }) };
}
