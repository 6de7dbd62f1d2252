// The Jupyter kernel: the tutorial under nbclient on a cluster, and a conversation over its sockets in local mode.
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { hibana, ROOT, startCluster } from "../support/cluster.mjs";
import { startKernel } from "../support/jupyter.mjs";
import { python } from "../support/python.mjs";

const VEGA_LITE = "application/vnd.vegalite.v5+json";

let cluster: any;
let kernel: any;

async function install(name: string, master: string) {
  const flags = ["--prefix", cluster.folder, "--kernel-name", name, "--master", master, "--ui-port", 0];
  expect(await hibana(["kernel", "install", ...flags]).done).toMatchObject({ code: 0 });
  return path.join(cluster.folder, "share/jupyter/kernels", name);
}

beforeAll(async () => {
  cluster = await startCluster();
  cluster.write("tsconfig.json", '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }');
  cluster.write("lib/twice.ts", "export const twice = (n: number) => 2 * n;");
  cluster.write("lib/late.ts", 'import { RDD } from "hibana"; export const isRdd = (x: unknown) => x instanceof RDD;');
  fs.mkdirSync(path.join(cluster.folder, "node_modules"));
  fs.symlinkSync(path.join(ROOT, "node_modules/decimal.js"), path.join(cluster.folder, "node_modules/decimal.js"));
  const env = { HIBANA_HOME: cluster.home };
  kernel = await startKernel(await install("local", "local[2]"), { cwd: cluster.folder, env });
});
afterAll(async () => {
  await kernel?.close();
  await cluster.stop();
});

const run = (code: string) => kernel.ask("execute", { code });

async function resultOf(code: string) {
  const { result, traceback } = await run(code);
  expect(traceback).toBeUndefined();
  return result;
}

const shownBy = ({ outputs }: any) =>
  outputs.filter(({ type }: any) => type === "display_data").map(({ data }: any) => data);

test("nbclient runs the tutorial on a cluster", async () => {
  await install("hibana", cluster.url);
  const program = `
import json, sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], as_version=4)
nbclient.NotebookClient(notebook, startup_timeout=120).execute()
nbformat.validate(notebook)
print(json.dumps([output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]))`;
  const env = { HIBANA_HOME: cluster.home, JUPYTER_PATH: path.join(cluster.folder, "share/jupyter") };
  const ran = await python(["-c", program, path.join(ROOT, "examples/tutorial.ipynb")], { cwd: cluster.folder, env })
    .done;
  expect(ran.code, ran.stderr).toBe(0);
  const outputs = JSON.parse(ran.stdout);
  const all = (type: string) => outputs.flatMap((data: any) => data[type] ?? []);
  expect(all("text/html")[0]).toContain(`href="${cluster.uiUrl}/applications/app-`);
  expect(all("text/plain")).toContain("91");
  expect(all("text/html").join()).toContain("<tr><td>Japan</td><td>30000</td>");
  expect(all("text/html").join()).toContain("<tr><th>city</th><th>largest</th></tr>");
  const [bars, line, histogram] = all(VEGA_LITE).map((spec: any) => spec.data.values);
  expect(bars.map(({ x }: any) => x)).toEqual(["Japan", "Nigeria", "Peru"]);
  expect(line).toHaveLength(90);
  expect(histogram.reduce((sum: number, { count }: any) => sum + count, 0)).toBe(70_000);
});

test("the first cell links to the web UI, with no secret", async () => {
  const [greeting] = shownBy(await run("1"));
  const [, url] = /href="(http:[^"#]+)"/.exec(greeting["text/html"])!;
  expect((await fetch(url)).status).toBe(401);
  expect(JSON.stringify(greeting)).not.toContain(cluster.token);
});

test("a cell can run twice, and closures see its newest values", async () => {
  const declarations = (n: number) => `
    import { twice } from "@/twice";
    import crypto from "node:crypto";
    export const { k = ${n} } = {} as { k?: number };
    const hoisted = typeof process;
    function process(x: number): number { return twice(x) + k + Size.S${n} }
    enum Size { S${n} = ${n} }
    class Event { constructor(readonly n: number) {} get scaled() { return this.n * ${n} } }
    for (var last of [1, ${n}]);`;
  await resultOf(declarations(1));
  await resultOf("const apply = (n: number) => new Event(process(n) + last + crypto.randomInt(1));");
  const job = "(await sc.parallelize([5])\n  .map(apply)\n  .collect()).map(e => e instanceof Event && e.scaled)";
  expect(await resultOf(job)).toBe("[ 13 ]");
  await resultOf(declarations(10));
  expect(await resultOf(job)).toBe("[ 400 ]");
  expect(await resultOf("[hoisted, Object.keys(Size), globalThis.process.pid]")).toBe(
    `[ 'function', [ '10', 'S10' ], ${kernel.process.pid} ]`,
  );
});

test("closures carry a package's set-up, shared variables and imports, and name what cannot travel", async () => {
  await resultOf('import Decimal from "decimal.js"');
  await resultOf("Decimal.set({ precision: 3 }); let calls = 0; const bump = () => ++calls;");
  const task =
    'async n => [new Decimal(n).div(3).toString(), bump() + calls, (await import("./lib/twice.ts")).twice(n)]';
  expect(await resultOf(`sc.parallelize([2]).map(${task}).first()`)).toBe("[ '0.667', 2, 4 ]");
  expect((await run("\nsc.range(1).map(() => sc).count()")).evalue).toMatch(/map at cell-\d+\.ts:2 -> sc/);
});

test("an error names the cell's own line, and stops the cells that wait", async () => {
  const inTask = await run("// One\n\nsc.range(1)\n  .map(n => n)\n  .map((n: any) => n.a.b)\n  .count()");
  expect(inTask.evalue).toMatch(/cell-\d+\.ts:5:.*count at cell-\d+\.ts:6/s);
  const inDriver = await run("type T = 1;\n\nconst never = await Promise.resolve(null).then(x => x.y);");
  expect(inDriver.traceback).toEqual([
    expect.stringMatching(/^TypeError/),
    ...inDriver.traceback.slice(1).map(() => expect.stringMatching(/cell-\d+\.ts:3:/)),
  ]);
  expect((await run("never")).ename).toBe("ReferenceError");
  expect((await run("1;\nconst = 2")).evalue).toMatch(/in line 2$/);
  expect((await run("%%bash\nls")).evalue).toContain("The only magic is %%sql");

  const gate = JSON.stringify(path.join(cluster.folder, "gate"));
  await kernel.send("execute", {
    code: `while (!require("fs").existsSync(${gate})) await new Promise(setImmediate); throw 1`,
  });
  const next = await kernel.send("execute", { code: "2" });
  await kernel.send("execute", { code: "3" }, { key: "wrong" });
  await kernel.process.printed(/signature is wrong/);
  cluster.write("gate", "");
  expect((await kernel.answer(next)).status).toBe("aborted");
});

test("display shows tables in order with their text escaped, and %%sql runs each statement", async () => {
  const cell = await run(`
    display(spark.createDataFrame([["<b>&"]], "\`<i>\` string"));
    display(sc.parallelize([["a", { b: 1 }], ["c", null], ["d", 2]]), { rows: 2 });
    console.log("printed");`);
  const [frame, pairs] = shownBy(cell).filter((data: any) => data["text/html"]);
  expect(frame["text/html"]).toContain("<tr><th>&#60;i&#62;</th></tr>\n<tr><td>&#60;b&#62;&#38;</td></tr>");
  expect(pairs["text/html"]).toMatch(/<td>a<\/td><td>\{ b: 1 \}.*<td>NULL<.*only showing top 2 rows/s);
  expect(cell.printed).toBe("printed\n");
  expect((await run('display(spark.range(1).select("none")); 1')).ename).toBe("AnalysisException");
  const sql = await run("%%sql\nCREATE TEMP VIEW v AS SELECT ';' AS x;\nSELECT * FROM v");
  expect(shownBy(sql).at(-1)["text/html"]).toContain("<td>;</td>");
  expect((await run("%%sql\nSELECT * FROM nowhere")).ename).toBe("AnalysisException");
});

test("a job shows its progress, and an interrupt ends a job, a loop or a wait", async () => {
  const interrupted = async (code: string, isUnderWay: (message: any) => boolean) => {
    const id = await kernel.send("execute", { code });
    await kernel.received(id, isUnderWay);
    await kernel.send("interrupt", {}, { channel: "control" });
    return kernel.answer(id);
  };
  const hasBar = ({ data }: any) => /Stage \d+ .* 0\/2 tasks/.test(data?.["text/plain"]);
  const job = await interrupted("await sc.range(0, 2, 1, 2).foreach(() => { for (;;); })", hasBar);
  expect(job.ename).toBe("Interrupt");
  const hasPrinted = ({ type }: any) => type === "stream";
  expect((await interrupted("console.log(1); for (;;);", hasPrinted)).ename).toBe("Interrupt");
  const waiting = "let wentOn = false, wake; await new Promise(go => { wake = go; console.log(1) }); wentOn = true";
  expect((await interrupted(waiting, hasPrinted)).ename).toBe("Interrupt");
  const after = `import { isRdd } from "@/late"; wake(); await sc.range(2).count();
    [wentOn, sc.statusTracker().getActiveJobIds(), isRdd(sc.range(1))]`;
  expect(await resultOf(after)).toBe("[ false, [], true ]");
});

test("completion knows variables, members and SQL's functions", async () => {
  await resultOf('import { functions as F } from "hibana"; const frame = spark.range(1);');
  const complete = (code: string) => kernel.ask("complete", { code: `${code} // end`, cursor_pos: [...code].length });
  expect(await complete('"🔥"; spark.read.parq')).toMatchObject({
    matches: ["parquet"],
    cursor_start: 16,
    cursor_end: 20,
  });
  expect((await complete("fram")).matches).toEqual(["frame"]);
  expect((await complete("frame.plot.sc")).matches).toEqual(["scatter"]);
  expect((await complete("frame.limit(1)\n  .withColumnR")).matches).toEqual(["withColumnRenamed"]);
  expect((await complete("F.uppe")).matches).toEqual(["upper"]);
  expect((await kernel.ask("is_complete", { code: "sc.range(" })).status).toBe("incomplete");
});

test("a message with a wrong signature, or sent twice, is not run", async () => {
  await resultOf("let runs = 0");
  await kernel.send("execute", { code: "runs += 100" }, { key: "wrong" });
  for (let time = 0; time < 2; time++) await kernel.send("execute", { code: "runs++" }, { id: "same" });
  expect(await resultOf("runs")).toBe("1");
});

test("an error that nobody catches is shown, and only a shutdown ends the kernel", async () => {
  expect((await run('void Promise.reject(new Error("stray"))')).printed).toContain("Uncaught Error: stray");
  await kernel.send("shutdown", { restart: false }, { channel: "control" });
  expect((await kernel.process.done).code).toBe(0);
});
