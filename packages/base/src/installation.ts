import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);

/** The folder of the installed package, found by name so that it is right in source, in dist/ and in a user's bundle. */
export const PACKAGE_ROOT: string = path.dirname(require.resolve("hibana/package.json"));

export const VERSION: string = require("hibana/package.json").version;

/** The built form of `NAME.entry.ts`, from which a process or a thread starts. */
export function entryFile(name: string): string {
  return path.join(PACKAGE_ROOT, "dist", `${name}.js`);
}
