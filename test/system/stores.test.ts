// Azure on Azurite, and the other stores' stand-ins, each through a whole cluster.
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { ContainerSASPermissions } from "@azure/storage-blob";
import selfsigned from "selfsigned";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { filesOf } from "../../packages/storage/test/connect.ts";
import { read, save } from "../../packages/storage/test/interruptions.ts";
import { testContract, testEndurance } from "../storage/contract.ts";
import { ACCOUNT, ACCOUNT_KEY, startAzurite } from "../support/azurite.mjs";
import { eventually, ROOT, startCluster } from "../support/cluster.mjs";
import { textsIn } from "../support/files.mjs";
import { startGoogleStorage } from "../support/google-storage.mjs";
import { deadHost, rangeOf, serve } from "../support/http.mjs";
import { startWebHdfs } from "../support/webhdfs.mjs";

const [GOOGLE_TOKEN, HDFS_TOKEN] = ["a-google-token-that-no-log-shows", "an-hdfs-token-that-no-log-shows"];
const [azurite, google, hdfs, cluster] = await Promise.all([
  startAzurite(),
  startGoogleStorage(GOOGLE_TOKEN),
  startWebHdfs({ token: HDFS_TOKEN }),
  startCluster({ executors: 2 }),
]);
afterAll(async () => {
  await cluster.stop();
  await Promise.all([azurite, google, hdfs].map(server => server.stop()));
});

const AZURE = "spark.hadoop.fs.azure";
const HOST = `${ACCOUNT}.dfs.core.windows.net`;
const LAKE = `abfss://lake@${HOST}`;
const atAzurite = { "hibana.azure.endpoint": azurite.endpoint };
const settings = {
  ...atAzurite,
  [`${AZURE}.account.key.${HOST}`]: ACCOUNT_KEY,
  ...google.settings,
  "spark.hadoop.dfs.namenode.http-address.prod": hdfs.host,
  "hibana.hdfs.delegationToken": HDFS_TOKEN,
};
const spark = await cluster.session(settings);
const sc = spark.sparkContext;
const flagsOf = (conf: object) => Object.entries(conf).flatMap(([key, value]) => ["--conf", `${key}=${value}`]);

const azure = await filesOf(LAKE, settings);
describe("Azure", () => testContract(() => ({ files: azure, folder: LAKE })));

for (const root of [LAKE, "gs://lake", "hdfs://prod"]) {
  const files = await filesOf(root, settings);
  describe(root, () => {
    testEndurance({ files, folder: `${root}/endurance` });

    test("takes a partitioned table from a cluster, and gives it back", async () => {
      const rows = spark.range(0, 100, 1, 2).selectExpr("id", "concat('a b/', id % 2) AS side");
      await rows.write.partitionBy("side").parquet(`${root}/table`);
      await rows.write.partitionBy("side").mode("append").parquet(`${root}/table`);
      const odd = spark.read.parquet(`${root}/table`).where("side = 'a b/1' AND id < 4").select("id");
      expect((await odd.collect()).map(({ id }) => id).sort()).toEqual([1, 1, 3, 3]);
      await sc.parallelize(["x", "y"], 2).saveAsTextFile(`${root}/table`, { mode: "overwrite" });
      expect(await sc.textFile(`${root}/tab*/part-*`).collect()).toEqual(["x", "y"]);
    });

    test("keeps a Delta table", async () => {
      for (const start of [0, 10]) {
        await spark
          .range(start, start + 10, 1, 1)
          .write.format("delta")
          .mode("append")
          .save(`${root}/delta`, { "delta.checkpointInterval": 1 });
      }
      await spark.sql(`UPDATE delta.\`${root}/delta\` SET id = -id WHERE id < 3`);
      await spark.sql(`VACUUM delta.\`${root}/delta\``);
      expect(await files.stat(`${root}/delta/_delta_log/${"2".padStart(20, "0")}.checkpoint.parquet`)).toBeDefined();
      expect(await spark.read.format("delta").load(`${root}/delta`).where("id >= 7").count()).toBe(13);
    });
  });
}

test("a web server's files are read by tasks, in ranges or unpacked", async () => {
  const lines = Array.from({ length: 1000 }, (_, n) => `line ${n}`);
  const plain = Buffer.from(lines.join("\n"));
  const bodies = { "/a.txt": plain, "/a.txt.gz": gzipSync(plain) };
  const server = await serve(({ url, headers }) =>
    url.search === "?grant=a-signature-that-no-log-shows"
      ? rangeOf(bodies[url.pathname], headers, { etag: '"1"' })
      : { status: 403 },
  );
  onTestFinished(server.stop);
  for (const name of Object.keys(bodies)) {
    expect(await sc.textFile(`${server.url}${name}?grant=a-signature-that-no-log-shows`, 3).collect()).toEqual(lines);
  }
});

test("the example of a user's own file system runs on a cluster", async () => {
  fs.mkdirSync(`${cluster.folder}/vault`);
  const { stdout, stderr } = await cluster.run(["submit", `${ROOT}/examples/own-file-system.ts`, "vault"]).done;
  expect(stdout, stderr).toBe("10\n");
});

describe("Azure", () => {
  test("takes blobs that mark folders for folders, and removes them", async () => {
    const mark = (name: string) =>
      azurite.container.uploadBlockBlob(name, "", 0, { metadata: { hdi_isfolder: "true" } });
    await Promise.all(["marked", "marked/day=1", "marked/empty=1"].map(mark));
    await azurite.container.uploadBlockBlob("marked/day=1/part", "old", 3);
    const path = `wasbs://lake@${ACCOUNT}.blob.core.windows.net/marked`;
    const files = await filesOf(path, settings);
    expect(await read(files, path)).toEqual(["old"]);
    await save(files, path, "overwrite", { part: "new" });
    expect((await files.list(path)).map(({ kind }) => kind)).toEqual(["file", "file"]);
  });

  test("takes a SAS, and says when that does not allow a save", async () => {
    const signedFor = async (rights: string) => {
      const permissions = ContainerSASPermissions.parse(rights);
      const url = await azurite.container.generateSasUrl({ permissions, expiresOn: new Date(Date.now() + 3_600_000) });
      return filesOf(LAKE, { ...atAzurite, [`${AZURE}.sas.fixed.token.${HOST}`]: new URL(url).search });
    };
    const [writer, reader] = await Promise.all(["racwdl", "rl"].map(signedFor));
    await save(writer, `${LAKE}/signed`, "error", { part: "signed" });
    const error = await save(reader, `${LAKE}/signed`, "overwrite", { part: "no" }).catch(error => error);
    expect(error.message).toMatch(/Azure refuses access/);
    expect(error.stack).not.toContain("sig=");
    expect(await read(reader, `${LAKE}/signed`)).toEqual(["signed"]);
  });

  test("takes a service principal, whose token the driver gets once", async () => {
    const altNames = [{ type: 7, ip: "127.0.0.1" }];
    const pem = await selfsigned.generate([{ name: "commonName", value: "test" }], {
      algorithm: "sha256",
      extensions: [{ name: "subjectAltName", altNames }],
    });
    const [cert, key] = [cluster.write("cert.pem", pem.cert), cluster.write("key.pem", pem.private)];
    const secure = await startAzurite({ cert, key });
    onTestFinished(secure.stop);
    // Azurite checks a token's claims, and not its signature.
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      iss: "https://sts.windows.net/tenant/",
      aud: "https://storage.azure.com",
      iat: now,
      nbf: now,
      exp: now + 3600,
    };
    const token = [{ alg: "HS256", typ: "JWT" }, claims, "unsigned"].map(part =>
      Buffer.from(JSON.stringify(part)).toString("base64url"),
    );
    const forms: object[] = [];
    const login = https.createServer({ cert: pem.cert, key: pem.private }, async (request, response) => {
      forms.push(Object.fromEntries(new URLSearchParams(await text(request))));
      response.end(JSON.stringify({ access_token: token.join("."), expires_in: "3599" }));
    });
    await once(login.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void login.close().closeAllConnections());
    const job = cluster.write(
      "principal.mjs",
      `import { SparkSession } from "hibana";
       const sc = (await SparkSession.builder().master("local[1]").getOrCreate()).sparkContext;
       await sc.parallelize(["signed in"], 1).saveAsTextFile("${LAKE}/out");
       console.log(await sc.textFile("${LAKE}/out").first());`,
    );
    const conf = {
      "hibana.azure.endpoint": secure.endpoint,
      [`${AZURE}.account.auth.type`]: "OAuth",
      [`${AZURE}.account.oauth2.client.id`]: "the-id",
      [`${AZURE}.account.oauth2.client.secret`]: "the-secret",
      [`${AZURE}.account.oauth2.client.endpoint`]: `https://127.0.0.1:${login.address().port}/tenant/oauth2/token`,
    };
    const { stdout, stderr } = await cluster.run(["submit", ...flagsOf(conf), job], {
      env: { NODE_EXTRA_CA_CERTS: cert },
    }).done;
    expect(stdout, stderr).toBe("signed in\n");
    expect(forms).toEqual([
      {
        grant_type: "client_credentials",
        client_id: "the-id",
        client_secret: "the-secret",
        resource: "https://storage.azure.com/",
      },
    ]);
  });
});

test("a killed driver's work folder is removed from a store", async () => {
  const job = cluster.write(
    "killed.mjs",
    `import { SparkSession } from "hibana";
     const sc = (await SparkSession.builder().master("local[1]").getOrCreate()).sparkContext;
     const forever = () => new Promise(() => setInterval(() => {}, 1000));
     await sc.range(0, 2, 1, 2).map(n => (n === 0 ? n : forever())).saveAsTextFile("${LAKE}/killed");`,
  );
  const driver = cluster.run(["submit", ...flagsOf(settings), job]);
  await eventually(() => azure.stat(`${LAKE}/killed`));
  driver.signal("SIGINT");
  await driver.done;
  expect(await azure.stat(`${LAKE}/killed`)).toBeUndefined();
});

const dead = await deadHost();

test.concurrent.each([
  ["a missing container", `abfss://absent@${HOST}/x`, {}, /absent@.*\/x: the container does not exist. Create it/],
  [
    "a wrong key",
    `${LAKE}/x`,
    { [`${AZURE}.account.key.${HOST}`]: "d3Jvbmc=" },
    /refuses access.*account.key.hibanatest/,
  ],
  ["no key", `${LAKE}/x`, { [`${AZURE}.account.key.${HOST}`]: "" }, /refuses access.*account.key.hibanatest/],
  [
    "an unreachable Azure",
    `${LAKE}/x`,
    { "hibana.azure.endpoint": `http://${dead}` },
    /cannot be reached \(ECONNREFUSED\). Check/,
  ],
  [
    "an unreachable Google",
    "gs://lake/x",
    { "spark.hadoop.fs.gs.storage.root.url": `http://${dead}` },
    /cannot be reached/,
  ],
  ["an unreachable NameNode", `webhdfs://${dead}/x`, {}, /cannot be reached \(ECONNREFUSED\).*port 9870/],
  ["an unreachable web server", `http://${dead}/x`, {}, /cannot be reached \(ECONNREFUSED\). Check the URL/],
])("%s is explained", async (_, path, changes, message) => {
  await expect(read(await filesOf(path, { ...settings, ...changes }), path)).rejects.toThrow(message);
});

test("no secret has reached a log or a file", async () => {
  await spark.stop();
  const logs = [cluster.master, ...cluster.executors].map(daemon => daemon.stdout + daemon.stderr);
  const written = [...textsIn(cluster.folder), ...logs].join();
  expect(written).toContain(`${AZURE}.account.key`);
  for (const secret of [ACCOUNT_KEY, "that-no-log-shows"]) expect(written.includes(secret), secret).toBe(false);
});
