import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** The real folder of the package that `name` means in the folder `from`. */
export function findPackage(name: string, from: string): string | undefined {
  const searched = createRequire(path.join(from, "_")).resolve.paths(`${name}/`) ?? [];
  const found = searched
    .map(folder => path.join(folder, name))
    .find(folder => fs.existsSync(path.join(folder, "package.json")));
  return found && fs.realpathSync(found);
}
