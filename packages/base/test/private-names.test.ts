import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { Session } from "node:inspector/promises";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { buildSync, transformSync } from "esbuild";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ZSTDDecoder } from "zstddec/stream";
import * as names from "../src/private-names.ts";

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-private-")));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function write(name, text) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** What a module prints, in a Node with no test runner. */
function printedBy(code) {
  const entryPoints = [path.join(import.meta.dirname, "../src/private-names.ts")];
  buildSync({ entryPoints, outfile: path.join(folder, "names.mjs") });
  const main = write("main.mjs", `import * as names from "./names.mjs"; ${code}`);
  return execFileSync(process.execPath, [main], { encoding: "utf8" }).trim();
}

test("a Buffer's unchecked methods agree with the checked ones", () => {
  const bytes = Buffer.alloc(8);
  expect(names.unchecked(bytes).latin1Write("aéz", 1, 2)).toBe(2);
  expect(names.unchecked(bytes).ucs2Write("火花", 4, 4)).toBe(4);
  expect([bytes.toString("latin1", 0, 4), bytes.toString("utf16le", 4)]).toEqual(["\0aé\0", "火花"]);
  expect(names.unchecked(bytes).latin1Slice(1, 3)).toBe("aé");
  expect(names.unchecked(Buffer.from("a火b")).utf8Slice(1, 4)).toBe("火");
});

test("Node says which of its modules are loaded", () => {
  const ask = 'console.log(names.isBuiltInLoaded("cluster"));';
  expect(printedBy(`${ask} await import("node:cluster"); ${ask}`)).toBe("false\ntrue");
});

test("a loaded module's namespace is had at once, and is no second copy", () => {
  const file = JSON.stringify(write("loaded.mjs", "export const thing = {};"));
  const code = `import { thing } from "./loaded.mjs"; console.log(names.loadedNamespace(${file}).thing === thing)`;
  expect(printedBy(code)).toBe("true");
});

test("a file runs as the main one, and its require is redirected", () => {
  write("lender/node_modules/lent/index.js", 'module.exports = "found"');
  const [from, main] = [
    write("lender/a.js", ""),
    write("b.cjs", 'console.log(require("lent"), require.main === module)'),
  ];
  const redirect = `names.redirectRequire(name => name === "lent", ${JSON.stringify(from)});`;
  expect(printedBy(`${redirect} names.runAsMain(${JSON.stringify(main)})`)).toBe("found true");
});

test("the inspector names a function's hidden parts", async () => {
  const session = new Session();
  session.connect();
  onTestFinished(() => session.disconnect());
  const found = [];
  for (const expression of ["() => 1", "(() => 1).bind(1, 2)"]) {
    const { objectId } = (await session.post("Runtime.evaluate", { expression })).result;
    found.push(...(await session.post("Runtime.getProperties", { objectId, ownProperties: true })).internalProperties);
  }
  expect(found.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.values(names.FUNCTION_INTERNALS)));
});

test("vitest rewrites imports to the known names, and shows its settings", () => {
  expect(/\w+(?=\.unchecked)/.exec(String(() => names.unchecked))[0]).toMatch(names.NAMESPACE_VARIABLE);
  expect(String(() => import("node:os"))).toContain(names.VITE_IMPORT);
  expect(String(() => import.meta.url)).toContain(names.VITE_IMPORT_META);
  expect(names.vitestConfig().coverage.enabled).toBeTypeOf("boolean");
  expect(names.vitestModules().find(({ file }) => file === import.meta.filename).code).toContain("vitestModules");
});

test("esbuild writes the known names for imports, function names and private members", () => {
  const source = 'import { a } from "b"; export const f = () => a; export class C { #x = 1 }';
  const { code } = transformSync(source, { format: "cjs", keepNames: true, target: "es2020" });
  expect(/(\w+) = require/.exec(code)[1]).toMatch(names.NAMESPACE_VARIABLE);
  expect(code).toContain(`${names.NAME_KEEPER}(() =>`);
  expect(code).toMatch(names.COMPILED_PRIVATE);
  expect(code).toContain(`${names.PRIVATE_HELPER_PREFIX}Add(`);
  expect(code).toContain(`var ${names.ESBUILD_HELPER} =`);
});

test.each([
  [true, [names.DECORATE, names.WRAP_MODULE]],
  [false, [names.DECORATE, names.DECORATORS_VARIABLE]],
])(
  "esbuild writes the known names for decorators, with experimentalDecorators %s",
  (experimentalDecorators, patterns) => {
    const tsconfigRaw = { compilerOptions: { experimentalDecorators } };
    const source = 'import mark from "b"; export class C { @mark x = 1 }';
    const { code } = transformSync(source, { loader: "ts", format: "cjs", target: "es2022", tsconfigRaw });
    for (const pattern of patterns) expect(code.match(/\w+/g)).toContainEqual(expect.stringMatching(pattern));
  },
);

test("a bound server of grpc-js gives its HTTP/2 server", async () => {
  const server = new grpc.Server();
  onTestFinished(() => server.forceShutdown());
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  expect(names.http2ServersOf(server).map(each => each.address().port)).toEqual([port]);
});

test("zstddec gives its module, which has libzstd's streaming decoder", async () => {
  const exported = WebAssembly.Module.exports(await names.compiledModuleOf(new ZSTDDecoder()));
  expect(exported.map(({ name }) => name)).toEqual(expect.arrayContaining(["ZSTD_decompressStream", "malloc"]));
});
