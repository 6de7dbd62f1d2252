import { once } from "node:events";
import fs from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import type { AddressInfo } from "node:net";
import path from "node:path";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { afterAll, beforeAll, expect, test } from "vitest";
import { commandOf, descendantsOf, eventually, ROOT, startCluster } from "../support/cluster.mjs";
import { textsIn } from "../support/files.mjs";
import { makeCertificate } from "../support/network.mjs";
import { clusterFor, proxiedExecutor, RELAYED, startGated } from "./helpers.ts";

let cluster: any;
beforeAll(async () => {
  cluster = await startCluster({ executors: 1, env: { HIBANA_LOG_LEVEL: "debug" } });
});
afterAll(() => cluster.stop());

const protos = fs
  .readdirSync(path.join(ROOT, "proto"))
  .filter(file => file.endsWith(".proto"))
  .map(file => path.join(ROOT, "proto", file));
const methods = Object.values(loadSync(protos))
  .flatMap(definition => Object.values(definition))
  .flatMap((method: any) => method?.path ?? []);

/** Sends a method bytes that are no message, so that a server that decoded them first would answer INTERNAL. */
function statusOfCall(method: string, headers: Record<string, string>): Promise<grpc.StatusObject> {
  const address = method.includes("Master") ? `127.0.0.1:${cluster.port}` : cluster.executors[0].address;
  const client = new grpc.Client(address, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  const same = (bytes: Buffer) => bytes;
  const call = client.makeBidiStreamRequest(method, same, same, grpc.Metadata.fromHttp2Headers(headers));
  call.on("error", () => {}).end(Buffer.of(0xff, 0xff, 0xff));
  return new Promise<grpc.StatusObject>(resolve => call.on("status", resolve).resume()).finally(() => client.close());
}

test("every method refuses a missing or wrong token before it decodes anything", async () => {
  expect(methods).toEqual(expect.arrayContaining(["/hibana.Master/Submit", "/hibana.Executor/Fetch"]));
  const wrong = ["", "Bearer wrong", `Bearer ${cluster.token}0`, cluster.token, "Challenge 00.00"];
  for (const method of methods) {
    const tries = [{}, ...wrong.map(authorization => ({ authorization }))].map(headers =>
      statusOfCall(method, headers),
    );
    for (const { code } of await Promise.all(tries)) expect(grpc.status[code], method).toBe("UNAUTHENTICATED");
    const { code } = await statusOfCall(method, { authorization: `Bearer ${cluster.token}` });
    expect(grpc.status[code], `${method} with the token`).toBe("INTERNAL");
  }
});

test("another version is refused, with both versions named", async () => {
  const headers = { authorization: `Bearer ${cluster.token}`, "hibana-version": "0.0.1" };
  expect((await statusOfCall("/hibana.Master/Attach", headers)).details).toMatch(/runs hibana \d.*this is 0\.0\.1/);
});

test("a wrong token gives one line, from a client, an executor and a driver", async () => {
  const options = { env: { HIBANA_TOKEN: "wrong" } };
  const executor = ["executor", "--cores", 1, "--work-dir", path.join(cluster.folder, "refused")];
  for (const { done } of [
    cluster.run(["status"], options),
    cluster.run(executor, options),
    startGated(cluster, [], options).driver,
  ]) {
    expect(await done).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^hibana: .* refused the token\..*\n$/),
    });
  }
});

test("no daemon listens beyond loopback without TLS or --trusted-network", async () => {
  const refusals = ["master", "executor"].map(daemon => cluster.run([daemon, "--host", "0.0.0.0", "--port", 0]).done);
  for (const { code, stderr } of await Promise.all(refusals)) {
    expect([code, stderr]).toEqual([1, expect.stringMatching(/without TLS.*--trusted-network/)]);
  }
});

test("a secret reaches no log, status, process list or lasting file, and work folders are private", async () => {
  const flags = ["--deploy-mode", "cluster", "--wait", "--env", "PASSWORD=marker-secret"];
  const job = startGated(cluster, flags);
  await job.reducing(1);
  const [executor] = cluster.executors;
  const pids = [cluster.master, executor, job.driver].flatMap(({ pid }) => [pid, ...descendantsOf(pid)]);
  const shown = pids.map(commandOf);
  shown.push(JSON.stringify(await cluster.status()));
  const state = path.join(cluster.home, `master-${cluster.port}`);
  const folders = [
    cluster.home,
    state,
    ...fs.readdirSync(executor.workDir).map(name => path.join(executor.workDir, name)),
  ];
  for (const file of [...folders, path.join(cluster.home, "token")])
    expect(fs.statSync(file).mode & 0o077, file).toBe(0);

  await job.finish();
  for (const { stdout, stderr } of [cluster.master, executor, job.driver]) shown.push(stdout, stderr);
  shown.push(...textsIn(state));
  expect(shown.join("\n")).not.toMatch(new RegExp(`marker-secret|${cluster.token}`));
});

test("a secret that a program prints or throws is masked in its logs and on its pages", async () => {
  const program = cluster.write(
    "careless.mjs",
    `import fs from "node:fs";
     import { SparkSession } from "hibana";
     const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
     const token = fs.readFileSync(process.env.HIBANA_HOME + "/token", "utf8").trim();
     const told = [token, "marker-variable", "marker-aws", "marker-url"].join(" ");
     const seen = sc.collectionAccumulator("seen");
     await sc.range(0, 1, 1, 1).setName("named " + told).foreach(() => (seen.add(told), console.log("printed", told)));
     await sc.range(0, 1, 1, 1).foreach(() => { throw new Error("thrown " + told); });`,
  );
  const secrets = [
    "spark.executorEnv.A=marker-variable",
    "spark.hadoop.fs.s3a.secret.key=marker-aws",
    "db=pg://me:marker-url@db",
  ];
  const flags = ["--deploy-mode", "cluster", "--wait", ...secrets.flatMap(secret => ["--conf", secret])];
  const { code, stdout, stderr } = await cluster.run(["submit", ...flags, program]).done;
  expect(code).toBe(1);
  const folder = path.join(
    cluster.home,
    `master-${cluster.port}/applications`,
    (await cluster.status()).applications.at(-1).id,
  );
  const events = () => fs.readFileSync(path.join(folder, "driver.events.jsonl"), "utf8");
  await eventually(() => events().includes("thrown"));
  const masked = Array(4).fill("(hidden)").join(" ");
  for (const how of ["printed", "thrown"]) expect(stdout + stderr).toContain(`${how} ${masked}`);
  for (const how of ["printed ", "thrown ", "named ", "[ '"]) expect(events()).toContain(how + masked);
  expect([stdout, stderr, ...textsIn(folder)].join()).not.toMatch(new RegExp(`marker-|${cluster.token}`));
});

test("an address that belongs to someone else is not sent the token, and the job goes through the master", async context => {
  const own = await clusterFor(context, { executors: 0 });
  const { executor, proxy } = await proxiedExecutor(context, own);
  await startGated(own, RELAYED).finish();
  const headers: unknown[] = [];
  const stranger = http2.createServer().on("stream", (stream, { authorization }) => {
    headers.push(authorization);
    stream.respond({ ":status": 404 }, { endStream: true });
  });
  await once(stranger.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => void stranger.close());
  // The master keeps the connection that it has. For anyone who dials now, the address leads to the stranger.
  proxy.target = (stranger.address() as AddressInfo).port;
  await startGated(own).finish();
  expect(executor.log.filter(({ msg }: any) => msg === "application joined").at(-1).relayed).toBe(true);
  expect(headers).toEqual([expect.stringMatching(/^Challenge /)]);
});

test("a job runs over TLS, direct and relayed, and a certificate that is not trusted is refused", async context => {
  const [own, other] = await Promise.all([makeCertificate(), makeCertificate()]);
  const ca = cluster.write("own.pem", own.cert);
  const env = { HIBANA_TLS_CA: ca, HIBANA_TLS_CERT: ca, HIBANA_TLS_KEY: cluster.write("own.key", own.key) };
  const secure = await clusterFor(context, { env });
  expect(secure.uiUrl).toMatch(/^https:/);
  const headers = { authorization: `Bearer ${secure.token}` };
  const [response] = await once(https.get(`${secure.uiUrl}/metrics`, { ca: own.cert, headers }), "response");
  expect(response.resume().statusCode).toBe(200);
  for (const flags of [["--conf", "hibana.driver.route=direct"], RELAYED]) {
    const job = startGated(secure, flags);
    await job.finish();
    expect(job.driver.stderr).toBe("");
  }
  const untrusted = secure.client({ tlsCa: cluster.write("other.pem", other.cert) });
  await expect(untrusted).rejects.toThrow(/certificate .* is not trusted/);
  await expect(secure.client({ conf: { "hibana.tls.name": "elsewhere" } })).rejects.toThrow("is not trusted");
  const plain = secure.client({ tlsCa: undefined, conf: { "hibana.connectTimeout": "300ms" } });
  await expect(plain).rejects.toThrow("HIBANA_TLS_CA");
});
