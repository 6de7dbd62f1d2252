/** A process that loads packages as a slot would, and writes a picture of them. None of the user's code runs in it. */
import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import v8 from "node:v8";
import { PICTURE_DESCRIPTOR, type PictureRequest } from "./fresh-packages.ts";
import { paint } from "./picture.ts";

const { entries, imports, loaded } = v8.deserialize(fs.readFileSync(0)) as PictureRequest;

/** The files that a specifier can mean. Those that the driver has loaded are the ones that it meant. */
function filesOf({ specifier, importer }: PictureRequest["imports"][number]): string[] {
  const ways = [
    () => createRequire(importer).resolve(specifier),
    () => fileURLToPath(import.meta.resolve(specifier, pathToFileURL(importer).href)),
  ];
  return ways.flatMap(resolve => {
    try {
      return [fs.realpathSync(resolve())].filter(file => loaded.has(file));
    } catch {
      // A package may be only for `import`, or only for `require`.
      return [];
    }
  });
}

async function load(file: string): Promise<unknown> {
  try {
    return createRequire(file)(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_REQUIRE_ASYNC_MODULE") throw error;
    return import(pathToFileURL(file).href);
  }
}

const files = [...new Set([...entries, ...imports.flatMap(filesOf)])];
const exported: unknown[] = [];
for (const file of files) exported.push(await load(file));
fs.writeFileSync(PICTURE_DESCRIPTOR, v8.serialize(paint(files, exported)));
// A package may have started a timer.
process.exit(0);
