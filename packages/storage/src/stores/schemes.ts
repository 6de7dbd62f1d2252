// The URL schemes that are built in. Each store's code, and its SDK, is loaded when a path first names it.
import { HibanaError } from "#base";
import type { Store } from "./store.ts";

export interface Scheme {
  /** The scheme that this one is another name for. */
  sameAs?: string;
  /** What must stand between `//` and the path, and what that is called. */
  authority: { pattern: RegExp; name: string };
  example: string;
  /** Where credentials go, in place of the URL. */
  signIn: string;
  load(): Promise<Store>;
}

const S3: Scheme = {
  sameAs: "s3",
  authority: { pattern: /^[\w.-]+$/, name: "bucket" },
  example: "bucket/path",
  signIn: "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
  load: async () => (await import("../s3/connect.ts")).S3_STORE,
};

export const SCHEMES: ReadonlyMap<string, Scheme> = new Map(Object.entries({ s3: S3, s3a: S3, s3n: S3 }));

export function loadStore(scheme: string): Promise<Store> {
  const known = SCHEMES.get(scheme);
  if (known) return known.load();
  throw new HibanaError(
    `The scheme ${scheme}:// is not supported. Use a plain path or one of file, ${[...SCHEMES.keys()].join(", ")}; ` +
      "or add it with sc.registerFileSystem.",
  );
}
