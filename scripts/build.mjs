// Builds dist/: the bundles, and type declarations that every `module` setting of TypeScript can follow.
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const root = path.dirname(import.meta.dirname);
const types = path.join(root, "dist/types");

function declareTypes() {
  fs.rmSync(types, { recursive: true, force: true });
  execSync("tsc", { cwd: root, stdio: "inherit" });
  // With `"module": "commonjs"`, TypeScript 5 does not read the `imports` of package.json.
  for (const name of fs.readdirSync(types, { recursive: true }).filter(name => name.endsWith(".d.ts"))) {
    const file = path.join(types, name);
    const up = path.relative(path.dirname(file), types).replaceAll(path.sep, "/");
    const text = fs.readFileSync(file, "utf8");
    fs.writeFileSync(file, text.replace(/(from |import\(?\s?)"#(\w+)"/g, `$1"${up}/$2/src/index.ts"`));
  }
  // Node can require hibana, but with `"module": "node16"` TypeScript lets CommonJS import only CommonJS.
  fs.writeFileSync(path.join(types, "package.json"), '{ "type": "commonjs" }\n');
}

// npm prepares this package again for each `npx hibana` in its folder, where a cluster may be running from dist/.
if (process.env.npm_command !== "exec" || !fs.existsSync(path.join(root, "dist/cli.js"))) {
  await (await import("./bundle.mjs")).setup();
  declareTypes();
}
