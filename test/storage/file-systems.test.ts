// The contract on each file system that needs no other program, and what each does with bad input.
import fs from "node:fs";
import os from "node:os";
import { text } from "node:stream/consumers";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { hideSecrets, resolveSession, secretsIn } from "#settings";
import { chunksOf, DriverStores, LOCAL_FILES, listInput, locate } from "#storage";
import { folderStore } from "../../examples/lib/folder-store.ts";
import { findContainer } from "../../packages/storage/src/azure/sign-in.ts";
import { findNameNodes } from "../../packages/storage/src/hdfs/name-nodes.ts";
import { filesOf } from "../../packages/storage/test/connect.ts";
import { read, save } from "../../packages/storage/test/interruptions.ts";
import { refusal, startMockS3 } from "../../packages/storage/test/mock-s3.ts";
import { startGoogleStorage } from "../support/google-storage.mjs";
import { rangeOf, serve } from "../support/http.mjs";
import { startWebHdfs } from "../support/webhdfs.mjs";
import { put, testContract } from "./contract.ts";

const scratch = fs.mkdtempSync(`${os.tmpdir()}/hibana-stores-`);
const [google, hdfs] = await Promise.all([startGoogleStorage("a-google-token"), startWebHdfs()]);
afterAll(() => {
  for (const server of [google, hdfs]) server.stop();
  fs.rmSync(scratch, { recursive: true });
});

async function forTest(starting) {
  const server = await starting;
  onTestFinished(server.stop);
  return server;
}

const at = async (folder: string, settings = {}) => ({ folder, files: await filesOf(folder, settings) });
const own = new DriverStores(resolveSession({}, {}));
own.register("vault", () => folderStore(scratch));

describe.each([
  ["a disk", async () => ({ folder: scratch, files: LOCAL_FILES })],
  ["S3", async () => ({ folder: "s3://lake", files: await (await startMockS3()).connect() })],
  ["Google Cloud Storage", () => at("gs://lake", google.settings)],
  ["HDFS", () => at(`webhdfs://${hdfs.host}/data`)],
  ["a user's own", async () => ({ folder: "vault://eu", files: await own.fileSystemOf("vault://eu") })],
])("%s", (_, subject) => testContract(subject));

describe("a new file whose answer is lost counts as written", () => {
  const firstOf =
    (isMatch, seen = 0) =>
    call =>
      isMatch(call) && seen++ === 0;

  test("in S3", async () => {
    const store = await startMockS3();
    const isFirst = firstOf(({ name }) => name === "Put");
    store.before = call => (isFirst(call) && store.handle(call) && refusal(500, "InternalError")) || undefined;
    expect(await (await store.connect()).writeNew("s3://lake/lost", "mine")).toBe(true);
  });

  test("in Google Cloud Storage", async () => {
    google.spoil = firstOf(({ method }) => method === "POST");
    expect(await (await filesOf("gs://lake", google.settings)).writeNew("gs://lake/lost", "mine")).toBe(true);
  });

  test("in HDFS", async () => {
    hdfs.nameNode.spoil = firstOf(({ url }) => url.searchParams.get("op") === "RENAME");
    const { files, folder } = await at(`webhdfs://${hdfs.host}`);
    expect(await files.writeNew(`${folder}/lost`, "mine")).toBe(true);
  });
});

describe("HDFS", () => {
  const HTTP = "spark.hadoop.dfs.namenode.http-address";

  test.each([
    ["hdfs://nn:8020", {}, ["http://nn:9870"]],
    ["hdfs://nn", { [HTTP]: "0.0.0.0:50070" }, ["http://nn:50070"]],
    ["hdfs://nn", { "spark.hadoop.dfs.http.policy": "HTTPS_ONLY" }, ["https://nn:9871"]],
    ["hdfs://prod", { [`${HTTP}.prod`]: "a:1", [HTTP]: "b:2" }, ["http://a:1"]],
    ["swebhdfs://nn:14000", {}, ["https://nn:14000"]],
  ])("finds the NameNode of %s with %o", async (root, conf, nameNodes) => {
    const config = resolveSession(conf, {});
    expect([(await findNameNodes(root, config)).target.nameNodes, config.warnings]).toEqual([nameNodes, []]);
  });

  test("does not take one cluster's address for another's", async () => {
    await expect(filesOf("hdfs://other/x", { [HTTP]: "nn:9870" })).rejects.toThrow(`Set ${HTTP}.other`);
  });

  test("passes over a NameNode that stands by", async () => {
    const standby = await forTest(startWebHdfs({ isStandby: true }));
    const ids = { "spark.hadoop.dfs.ha.namenodes.prod": "a, b" };
    const files = await filesOf("hdfs://prod", {
      ...ids,
      [`${HTTP}.prod.a`]: standby.host,
      [`${HTTP}.prod.b`]: hdfs.host,
    });
    await save(files, "hdfs://prod/failover", "error", { "part-00000": "there" });
    expect(await read(files, "hdfs://prod/failover")).toEqual(["there"]);
  });

  test("keeps a private folder private when it is overwritten", async () => {
    const { files, folder } = await at(`webhdfs://${hdfs.host}/closed`);
    await save(files, folder, "error", { "part-00000": "old" });
    hdfs.nodes.get("/closed").permission = "700";
    await save(files, folder, "overwrite", { "part-00000": "new" });
    expect(hdfs.nodes.get("/closed").permission).toBe("700");
  });

  test("behind a gateway does not leave one folder inside another", async () => {
    const { files, folder } = await at(`webhdfs://${(await forTest(startWebHdfs({ isGateway: true }))).host}`);
    for (const name of ["new", "out"]) await put(files, `${folder}/${name}/part`, name);
    await expect(files.move(`${folder}/new`, `${folder}/out`)).rejects.toThrow("in the way");
    await save(files, `${folder}/out`, "overwrite", { part: "saved" });
    expect([await read(files, `${folder}/new`), await read(files, `${folder}/out`)]).toEqual([["new"], ["saved"]]);
  });

  test("with Kerberos takes a delegation token", async () => {
    const root = `webhdfs://${(await forTest(startWebHdfs({ token: "a-token" }))).host}`;
    await expect((await filesOf(root, {})).list(root)).rejects.toThrow("set hibana.hdfs.delegationToken");
    expect(await (await filesOf(root, { "hibana.hdfs.delegationToken": "a-token" })).list(root)).toEqual([]);
  });
});

describe("a web server", () => {
  const body = Buffer.from("0123456789");
  const contents = async (url: string, between = () => {}) => {
    const files = await filesOf(url, {});
    const [{ file }] = await listInput([url], {
      subfolders: "none",
      workingFolder: "/",
      fileSystemOf: async () => files,
    });
    between();
    return [file.path, await text(chunksOf(files.open(file).range(2, 5)))];
  };

  test.each([
    ["honours ranges", call => rangeOf(body, call.headers, { etag: '"1"' })],
    ["ignores ranges", () => ({ body, headers: { "last-modified": new Date(0).toUTCString() } })],
  ])("that %s is read through a redirect, with the URL's query", async (_, answer) => {
    const moved = { status: 302, headers: { location: "/moved" } };
    const { url } = await forTest(
      serve(call =>
        call.url.pathname === "/moved" ? answer(call) : call.url.search === "?a=1,2" ? moved : { status: 403 },
      ),
    );
    expect(await contents(`${url}/a.txt?a=1,2`)).toEqual([`${url}/a.txt`, "234"]);
  });

  test("whose file changes gives an error", async () => {
    const headers = { etag: '"1"' };
    const { url } = await forTest(serve(call => rangeOf(body, call.headers, headers)));
    await expect(contents(`${url}/a`, () => (headers.etag = '"2"'))).rejects.toThrow("was changed or removed");
  });

  test.each([
    [{ status: 404 }, /\/a does not exist/],
    [{ status: 403 }, /\/a: the server answers 403 Forbidden. Give a URL that is public/],
    [{ body }, /may differ each time. Download it first/],
  ])("that answers %o is explained, without the URL's signature", async (answer, message) => {
    const { url } = await forTest(serve(() => answer));
    const error = await contents(`${url}/a?sig=hush`).catch(error => error);
    expect([error.message, error.stack.includes("hush")]).toEqual([expect.stringMatching(message), false]);
  });

  test("cannot be saved to", async () => {
    const { url } = await forTest(serve(() => ({ status: 404 })));
    await expect(save(await filesOf(url, {}), `${url}/out`, "error", {})).rejects.toThrow(
      `${url}/out is on a web server`,
    );
  });
});

describe("Azure's settings", () => {
  const [AZURE, HOST] = ["spark.hadoop.fs.azure", "acme.dfs.core.windows.net"];

  // No request is made.
  test.each([
    [{ [`${AZURE}.account.key.${HOST}`]: "the-key" }, { key: "the-key" }],
    [
      { [`${AZURE}.account.key.acme.blob.core.windows.net`]: "the-key", [`${AZURE}.account.key`]: "others-key" },
      { key: "the-key" },
    ],
    [{ [`${AZURE}.sas.lake.acme.blob.core.windows.net`]: "?sv=1&sig=hush" }, { sas: "sv=1&sig=hush" }],
    [{ [`${AZURE}.sas.fixed.token.${HOST}`]: "sig=hush" }, { sas: "sig=hush" }],
    [{ [`${AZURE}.account.key.other.dfs.core.windows.net`]: "others-key" }, {}],
  ])("%o are found, and hidden", async (conf, secrets) => {
    const config = resolveSession(conf, {});
    const { target, credentials } = await findContainer(`abfss://lake@${HOST}`, config);
    expect([target.url, (await credentials()).secrets]).toEqual(["https://acme.blob.core.windows.net/lake", secrets]);
    expect([config.warnings, new Set(Object.values(hideSecrets(conf)))]).toEqual([[], new Set(["(hidden)"])]);
  });

  test("do not take a container for a password", () => {
    const conf = { "my.input": `abfss://warehouse@${HOST}/orders` };
    expect([hideSecrets(conf), secretsIn(conf, {})]).toEqual([conf, []]);
  });
});

test.each([
  ["a missing bucket", "gs://absent/x", google.settings, /gs:\/\/absent\/x: the bucket does not exist/],
  [
    "a wrong token",
    "gs://lake/x",
    { ...google.settings, "hibana.gs.accessToken": "old" },
    /refuses the credentials.*gcloud/,
  ],
  ["a denied user", `webhdfs://${hdfs.host}/private`, {}, /Permission denied.*HADOOP_USER_NAME/],
  ["an unknown scheme", "ftp://host/x", {}, /ftp:\/\/ is not supported.*registerFileSystem/],
])("%s is explained", async (_, path, settings, message) => {
  await expect(filesOf(path, settings).then(files => read(files, path))).rejects.toThrow(message);
});

test.each([
  ["abfss://acme.dfs.core.windows.net/x", "names no container and account"],
  ["hdfs:///data", "names no NameNode"],
  ["gs:/lake/x", "needs two slashes"],
  ["hdfs://nn/data/..", 'has "." or ".."'],
  ["https://me:hush@host/x", "cannot hold credentials"],
])("the path %s is refused", (path, message) => {
  expect(() => locate(path, "/")).toThrow(message);
});

test.each([
  ["s3", "is built in"],
  ["vault", "has a file system already"],
  ["vault://", "is not a scheme"],
])("registering %s is refused", (scheme, message) => {
  expect(() => own.register(scheme, () => folderStore(scratch))).toThrow(message);
});
