// Runs against OpenStack Swift's S3 API, through a proxy of the test's own that can spoil a request.
import { once } from "node:events";
import http from "node:http";
import { gzipSync } from "node:zlib";
import { ListMultipartUploadsCommand } from "@aws-sdk/client-s3";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { copyObject } from "../../packages/storage/src/s3/s3-files.ts";
import { filesOf, s3Settings } from "../../packages/storage/test/connect.ts";
import { interruptEachStep, read } from "../../packages/storage/test/interruptions.ts";
import { testContract } from "../storage/contract.ts";
import { commandOf, descendantsOf, eventually, startCluster } from "../support/cluster.mjs";
import { textsIn } from "../support/files.mjs";
import { startS3 } from "../support/s3.mjs";

const [store, cluster] = await Promise.all([startS3("lake"), startCluster({ executors: 2 })]);

let spoil: (request: http.IncomingMessage) => "refuse" | "cut" | undefined = () => undefined;
let requests: http.IncomingMessage[] = [];
afterEach(() => {
  [spoil, requests] = [() => undefined, []];
});

const proxy = http.createServer((request, response) => {
  requests.push(request);
  const fault = spoil(request);
  if (fault === "refuse") {
    return request.resume().on("end", () => response.writeHead(500).end("<Error><Code>InternalError</Code></Error>"));
  }
  const { method, headers, url: path } = request;
  const forwarded = http.request(store.endpoint, { method, headers, path, agent: false }, answer => {
    response.writeHead(answer.statusCode!, answer.headers);
    if (fault !== "cut") return answer.pipe(response);
    answer.once("data", chunk => response.write(chunk.subarray(0, 1000), () => response.destroy()));
  });
  request.pipe(forwarded.on("error", () => response.destroy()));
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const endpoint = `http://127.0.0.1:${proxy.address().port}`;

afterAll(async () => {
  await cluster.stop();
  proxy.close().closeAllConnections();
  await store.stop();
});

const { accessKey, secretKey } = store;
const files = await filesOf("s3://lake", s3Settings(store));
const { sparkContext: sc } = await cluster.session(s3Settings({ ...store, endpoint }));

describe("the file system", () =>
  testContract(() => ({ files, folder: "s3://lake/contract" }), { hasConditionalWrite: false }));

const numbered = (count: number) => Array.from({ length: count }, (_, i) => `line ${i} 火`);
const rows = Array.from({ length: 3000 }, (_, id) => ({ id, note: `a "note",\nnumber ${id}` }));

test.each([
  ["Text", "textFile", numbered(3000), { compression: "gzip" }, {}],
  ["Csv", "csvFile", rows, { header: true }, { header: true, inferSchema: true }],
  ["Json", "jsonFile", rows, {}, {}],
  ["Parquet", "parquetFile", rows, {}, {}],
  ["Sequence", "sequenceFile", rows.map(Object.values), {}, {}],
  ["Object", "objectFile", rows, {}, {}],
])("%s files go there and back", async (format, source, records, saving, reading) => {
  await sc.parallelize(records, 2)[`saveAs${format}File`](`s3://lake/a b+é/${format}`, saving);
  expect((await store.keys(`a b+é/${format}/`)).map(key => key.split(".")[0])).toEqual([
    "_SUCCESS",
    "part-00000",
    "part-00001",
  ]);
  expect(await sc[source](`s3a://lake/a b+é/${format}/`, { ...reading, minPartitions: 5 }).collect()).toEqual(records);
});

test("a listing of several pages is read whole, as a folder or by a glob", async () => {
  const names = Array.from({ length: 50 }, (_, i) => `${i}`.padStart(2, "0"));
  await Promise.all([store.put("many/", ""), ...names.map(name => store.put(`many/${name}.gz`, gzipSync(name)))]);
  expect(await sc.textFile("s3://lake/many").collect()).toEqual(names);
  expect(requests.filter(({ url }) => url.includes("continuation-token"))).toHaveLength(2);
  expect(await sc.textFile("s3://lake/man?/{0,4}9.gz").collect()).toEqual(["09", "49"]);
});

test("a large part is uploaded in pieces, read in ranges, and can be copied in pieces", async () => {
  await sc
    .range(0, 20_000, 1, 1)
    .map(n => `${n}`.padEnd(999))
    .saveAsTextFile("s3://lake/large");
  expect(requests.filter(({ url }) => /x-id=UploadPart\b/.test(url))).toHaveLength(2);
  await copyObject(store.client, "s3://lake/large/part-00000", "s3://lake/large/copy", 8 * 2 ** 20);
  const lines = sc.textFile("s3://lake/large", 6);
  expect([await lines.getNumPartitions(), await lines.map(Number).sum()]).toEqual([6, 19_999 * 20_000]);
  const { Uploads = [] } = await store.client.send(new ListMultipartUploadsCommand({ Bucket: "lake" }));
  expect(Uploads).toEqual([]);
});

test("a job outlasts a store that refuses each request once and breaks off downloads", async () => {
  await store.put("shaky/in", numbered(20_000).join("\n"));
  const seen = new Set<string>();
  let cuts = 0;
  spoil = ({ headers }) => {
    const id = String(headers["amz-sdk-invocation-id"]);
    if (!seen.has(id)) return seen.add(id) && "refuse";
    const [start, end] = headers.range?.match(/\d+/g)?.map(Number) ?? [];
    if (end - start > 50_000 && cuts++ < 6) return "cut";
  };
  await sc.textFile("s3://lake/shaky/in", 2).saveAsTextFile("s3://lake/shaky/out");
  expect(cuts).toBeGreaterThan(6);
  expect((await read(files, "s3://lake/shaky/out")).join("")).toBe(`${numbered(20_000).join("\n")}\n`);
});

test("an output is refused by default, outlasts a failed overwrite, and can be made from itself", async () => {
  const path = "s3://lake/modes";
  await sc.parallelize(["a", "b", "c"], 3).saveAsTextFile(path);
  await expect(sc.parallelize(["x"]).saveAsTextFile(path)).rejects.toThrow(`${path} already exists`);
  const failing = sc.parallelize(["1", "{"], 2).map(text => JSON.parse(text));
  await expect(failing.saveAsTextFile(path, { mode: "overwrite" })).rejects.toThrow(/JSON/);
  await sc
    .textFile(path)
    .map(line => line.toUpperCase())
    .coalesce(1)
    .saveAsTextFile(path, { mode: "overwrite" });
  expect(await store.keys("modes/")).toEqual(["_SUCCESS", "part-00000"]);
  await sc.parallelize(["D"], 1).saveAsTextFile(path, { mode: "append" });
  expect((await sc.textFile(path).collect()).sort()).toEqual(["A", "B", "C", "D"]);
});

test.concurrent.each(["error", "overwrite", "overwrite-partitions"] as const)(
  "a save in the mode %s that stops at any step leaves the old output or the new",
  async mode => {
    expect((await interruptEachStep(files, "s3://lake/stops", mode)).join(" ")).toMatch(/^(old )+(new ?){5,}$/);
  },
);

test("an object that is replaced during a job is an error", async () => {
  await store.put("changing", "one\n");
  const lines = sc.textFile("s3://lake/changing");
  expect(await lines.collect()).toEqual(["one"]);
  await store.put("changing", "two\n");
  await expect(lines.collect()).rejects.toThrow("s3://lake/changing was changed or removed");
});

test("a checkpoint in the store outlasts the executors that made it", async () => {
  sc.setCheckpointDir("s3://lake/checkpoints");
  const drawn = sc.range(0, 100, 1, 4).map(() => Math.random());
  drawn.checkpoint();
  await drawn.count();
  const before = await drawn.collect();
  expect(drawn.getCheckpointFile()).toMatch(/^s3:\/\/lake\/checkpoints\//);
  await Promise.all([...cluster.executors.map(executor => executor.kill("SIGINT")), cluster.addExecutor()]);
  expect(await drawn.collect()).toEqual(before);
});

test("Ctrl-C during a save leaves the old output, and no staged object or unfinished upload", async () => {
  const job = cluster.write(
    "interrupted.mjs",
    `import { SparkSession } from "hibana";
     const sc = (await SparkSession.builder().master("local[2]").getOrCreate()).sparkContext;
     const endless = async function* () {
       for (let i = 0; i < 40; i++) yield "x".repeat(2 ** 20);
       await new Promise(() => setInterval(() => {}, 1000));
     };
     const lines = sc.range(0, 2, 1, 2).mapPartitionsWithIndex(index => (index === 0 ? ["new"] : endless()));
     await lines.saveAsTextFile("s3://lake/interrupted", { mode: "overwrite" });`,
  );
  await store.put("interrupted/part-00000", "old\n");
  const env = { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey };
  const driver = cluster.run(["submit", job], { env });
  const staged = async () => (await store.keys("interrupted/")).filter(key => key !== "part-00000");
  const uploads = async () =>
    (await store.client.send(new ListMultipartUploadsCommand({ Bucket: "lake" }))).Uploads ?? [];
  const [object] = await eventually(
    async () => (await uploads()).length > 0 && (await staged()).length > 0 && staged(),
  );
  const commands = descendantsOf(driver.pid).map(commandOf);
  expect(commands.join()).toContain("hibana-sweeper");
  expect(commands.join()).not.toContain(secretKey);

  driver.signal("SIGINT");
  await driver.done;
  expect([await staged(), await uploads()]).toEqual([[], []]);
  // As a task on an executor may do, before that learns of the driver's death.
  await store.put(`interrupted/${object}`, "late\n");
  await eventually(async () => (await staged()).length === 0);
  expect(await read(files, "s3://lake/interrupted")).toEqual(["old\n"]);
});

describe("a program with the standard variables", () => {
  const job = cluster.write(
    "job.mjs",
    `import { SparkSession } from "hibana";
     const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
     sc.setLogLevel("DEBUG");
     await sc.parallelize(["done"], 1).saveAsTextFile(process.argv[2]);
     console.log(await sc.textFile(process.argv[2]).first());`,
  );

  async function run(path: string, env = {}) {
    const absent = `${cluster.folder}/absent`;
    const standard = {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: accessKey,
      AWS_SECRET_ACCESS_KEY: secretKey,
      AWS_CONFIG_FILE: absent,
      AWS_SHARED_CREDENTIALS_FILE: absent,
    };
    const { code, stdout, stderr } = await cluster.run(["submit", job, path], { env: { ...standard, ...env } }).done;
    expect(stdout + stderr).not.toContain(secretKey);
    return { code, printed: stdout + stderr };
  }

  test("works, and its secret reaches no log and no file", async () => {
    expect(await run("s3://lake/standard")).toEqual({ code: 0, printed: expect.stringMatching(/^done$/m) });
    const written = textsIn(cluster.folder);
    const logs = [cluster.master, ...cluster.executors].map(daemon => daemon.stdout + daemon.stderr);
    expect([...written, ...logs].join()).not.toContain(secretKey);
  });

  test.each([
    ["a missing bucket", "s3://absent/out", {}, /s3:\/\/absent\/out: the bucket does not exist/],
    [
      "a wrong secret",
      "s3://lake/out",
      { AWS_SECRET_ACCESS_KEY: "wrong" },
      /refuses the credentials.*AWS_SECRET_ACCESS_KEY/,
    ],
    ["a denied user", "s3://lake/out", { AWS_ACCESS_KEY_ID: "test:reader" }, /s3:\/\/lake\/out: access is denied/],
    ["a secret in the URL", `s3://key:${secretKey}@lake/out`, {}, /cannot hold credentials/],
  ])("is told of %s", async (_, path, env, message) => {
    expect(await run(path, env)).toEqual({ code: 1, printed: expect.stringMatching(message) });
  });
});
