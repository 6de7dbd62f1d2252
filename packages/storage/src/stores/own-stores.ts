// The stores that users register. The function that opens one is shipped like any closure, with what it needs.
import { HibanaError } from "#base";
import type { FileSystem } from "../file-system.ts";
import { type ObjectStore, objectFiles } from "./object-store.ts";
import { SCHEMES } from "./schemes.ts";

/** Is given a root, such as `vault://eu`, once in each process. */
export type OpenStore = (root: string) => ObjectStore | Promise<ObjectStore>;

const METHODS = ["head", "list", "read", "write", "writeNew", "copy", "delete"] as const;

export function checkOwnScheme(scheme: string): void {
  if (!/^[a-z][a-z0-9+.-]+$/.test(scheme)) {
    throw new HibanaError(`"${scheme}" is not a scheme. Give two or more lower-case letters or digits, without "://".`);
  }
  if (scheme === "file" || SCHEMES.has(scheme)) {
    throw new HibanaError(`The scheme ${scheme}:// is built in. Register the file system under another name.`);
  }
}

export async function ownFiles(open: OpenStore, root: string): Promise<FileSystem> {
  const store = await open(root);
  const missing = METHODS.filter(name => typeof store?.[name] !== "function");
  if (missing.length === 0) return objectFiles(store);
  throw new HibanaError(`The file system registered for ${root} lacks ${missing.join(", ")}. Give it each method.`);
}
