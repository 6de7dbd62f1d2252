import v8 from "node:v8";
import { entryFile, HibanaError } from "#base";
import type { Picture } from "./picture.ts";

export interface PictureRequest {
  /** The file of the package that the driver loaded first. */
  entries: string[];
  /** What the user's modules import of the package. */
  imports: { specifier: string; importer: string }[];
  /** Its files that the driver has loaded. */
  loaded: Set<string>;
}

/** A package may print to the standard streams as it loads. */
export const PICTURE_DESCRIPTOR = 3;

const MAX_LOAD_MS = 120_000;

/** A picture of a package that nothing has set up. It waits for a process, since a capture cannot be put off. */
export function freshPicture(request: PictureRequest): Picture {
  const { status, error, stderr, output } = process
    .getBuiltinModule("node:child_process")
    .spawnSync(process.execPath, ["--experimental-import-meta-resolve", entryFile("fresh-packages")], {
      input: v8.serialize(request),
      stdio: ["pipe", "ignore", "pipe", "pipe"],
      // What is preloaded may be the very set-up that is looked for.
      env: { ...process.env, NODE_OPTIONS: undefined, NODE_V8_COVERAGE: undefined },
      maxBuffer: Infinity,
      timeout: MAX_LOAD_MS,
    });
  if (status === 0) return v8.deserialize(output[PICTURE_DESCRIPTOR]!);
  throw new HibanaError(`It does not load in a process of its own: ${stderr?.toString().trim() || error?.message}`);
}
