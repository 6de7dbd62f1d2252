// The build of hibana that a benchmark times, which need not be the repository that holds the benchmark.
import fs from "node:fs";
import path from "node:path";

/** The `hibana` command of a built repository. */
export function hibanaCommand(project) {
  const manifest = path.resolve(project, "package.json");
  const { name, bin } = fs.existsSync(manifest) ? JSON.parse(fs.readFileSync(manifest, "utf8")) : {};
  if (name !== "hibana")
    throw new Error(
      `${path.resolve(project)} is not the hibana repository. Run \`npm ci\` there and name it with --project.`,
    );
  return [process.execPath, path.resolve(project, bin.hibana)];
}

/** Makes "hibana" name the project for the programs in a folder. */
export function installHibana(project, folder) {
  fs.writeFileSync(path.join(folder, "package.json"), '{ "type": "module" }');
  fs.mkdirSync(path.join(folder, "node_modules"));
  fs.symlinkSync(path.resolve(project), path.join(folder, "node_modules/hibana"));
}
