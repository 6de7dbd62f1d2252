import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createProject, INSTALLED } from "./project.ts";

let folder: string;
beforeAll(async () => {
  folder = await createProject();
});
afterAll(() => fs.rmSync(folder, { recursive: true }));

function write(name: string, text: string) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text);
}

async function node(args: string[], input = "") {
  const running = promisify(execFile)(process.execPath, args, { cwd: folder });
  running.child.stdin!.end(input);
  return (await running).stdout;
}

async function expectCasesToPass(...args: string[]) {
  const { passed, failures } = JSON.parse(/\{"passed.*/.exec(await node(args))![0]);
  expect(failures).toEqual({});
  expect(passed).toBeGreaterThanOrEqual(30);
}

describe("closures travel to another process", { timeout: 180_000 }, () => {
  test("from an ES module", () => expectCasesToPass("main.mjs"));

  test.each([
    ["données (1) 5%.mjs", 'import { callSite } from "hibana";'],
    ["données (1) 5%20.cjs", 'const { callSite } = require("hibana");'],
  ])("a call site names %s as it is", async (name, start) => {
    write(name, `${start}\nconsole.log(callSite());`);
    expect(await node([name])).toBe(`${name}:2\n`);
  });

  test("from CommonJS", async () => expect(await node(["common.cjs"])).toBe("all passed\n"));

  test.each(["module", "commonjs"])("from TypeScript that tsx runs as a %s", type => {
    write(`${type}/package.json`, JSON.stringify({ type }));
    for (const name of ["main", "cases", "helpers", "lazy"]) {
      write(
        `${type}/${name}.ts`,
        fs.readFileSync(path.join(folder, `${name}.mjs`), "utf8").replaceAll('.mjs"', '.ts"'),
      );
    }
    return expectCasesToPass("--import", `${INSTALLED}/tsx/dist/loader.mjs`, `${type}/main.ts`);
  });

  test("from a vitest test", () => {
    write(
      "cases.test.mjs",
      `import { test } from "vitest";
       import { runCases } from "./cases.mjs";
       test("cases", async () => console.log(JSON.stringify(await runCases())), 170_000);`,
    );
    return expectCasesToPass(`${INSTALLED}/vitest/vitest.mjs`, "run", "cases.test.mjs");
  });

  test.each([false, true])("from a bundle, minified: %s", async minify => {
    await build({
      absWorkingDir: folder,
      entryPoints: ["main.mjs"],
      outfile: "bundle.mjs",
      bundle: true,
      format: "esm",
      platform: "node",
      external: ["hibana", "lodash", "zod"],
      sourcemap: true,
      minify,
    });
    await expectCasesToPass("--enable-source-maps", "bundle.mjs");
  });

  test("from the REPL", async () => {
    const lines = [
      `var { run, close } = require("hibana").connect(), a = 1`,
      "let b = 2; const bump = () => ++b",
      "function twice(x) { return 2 * x }",
      "class Box { constructor(v) { this.v = v } }",
      `run(() => new Box([twice(a), bump(), b, path.basename("/x/y")])).then(box => console.log("got", box instanceof Box, box.v.join()), console.log).finally(close)`,
    ];
    const repl = 'require("node:repl").start({ useGlobal: true })';
    expect(await node(["-e", repl], `${lines.join("\n")}\n`)).toContain("got true 2,3,3,y");
  });
});
