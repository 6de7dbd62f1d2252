import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** The folder, or the link to it, that the package name means in the folder `from`. */
export function locatePackage(name: string, from: string): string | undefined {
  const searched = createRequire(path.join(from, "_")).resolve.paths(`${name}/`) ?? [];
  return searched
    .map(folder => path.join(folder, name))
    .find(folder => fs.existsSync(path.join(folder, "package.json")));
}

/** The package's real folder. */
export function findPackage(name: string, from: string): string | undefined {
  const found = locatePackage(name, from);
  return found && fs.realpathSync(found);
}
