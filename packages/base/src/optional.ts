import { HibanaError } from "./errors.ts";

/**
 * Loads a package that users install only if they need it.
 * @example await importOptional("pg", "Reading PostgreSQL", () => import("pg"))
 */
export async function importOptional<Module>(
  name: string,
  neededFor: string,
  load: () => Promise<Module>,
  where = "beside hibana, on the driver and on every executor",
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if (!String((error as NodeJS.ErrnoException).code).endsWith("MODULE_NOT_FOUND")) throw error;
    const cure = `Run npm install ${name} ${where}.`;
    throw new HibanaError(`${neededFor} needs the package ${name}. ${cure}`, { cause: error });
  }
}
