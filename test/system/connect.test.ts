// `hibana connect`, called by the real PySpark.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hibana, ROOT, startCluster } from "../support/cluster.mjs";
import { makeCertificate, startProxy } from "../support/network.mjs";
import { python, startConnect } from "../support/python.mjs";

const CHECKS = path.join(import.meta.dirname, "connect/checks.py");
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-connect-test-")));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function printedBy(args: string[], options?: object) {
  const { code, stdout, stderr } = await python(args, options).done;
  expect(code, stderr).toBe(0);
  return stdout;
}

const session = (url: string) =>
  `from pyspark.sql import SparkSession\nspark = SparkSession.builder.remote("${url}").getOrCreate()\n`;

/** The lines that the server prints for its users to paste. */
const pasted = async (server: any) => (await server.printed(/^from pyspark.*\nspark = .*\n/m))[0];

describe("in local mode", () => {
  let server: any;
  let failures: Promise<Record<string, string | null>> | undefined;
  beforeAll(async () => {
    server = await startConnect(folder, ["--master", "local[2]"]);
  });
  afterAll(() => server?.kill("SIGINT"));

  for (const [, name] of fs.readFileSync(CHECKS, "utf8").matchAll(/^def (test_\w+)/gm)) {
    test(name.slice("test_".length).replaceAll("_", " "), async () => {
      failures ??= printedBy([CHECKS, server.url]).then(JSON.parse);
      expect((await failures)[name]).toBeNull();
    });
  }

  test("a connection that is cut in mid-result resumes with no row lost or repeated", async () => {
    const proxy = await startProxy({ target: server.port });
    onTestFinished(() => proxy.close());
    const cutsAt = [5e6, 20e6, 35e6];
    proxy.onData = () => {
      if (!(proxy.bytes.down > cutsAt[0])) return;
      cutsAt.shift();
      proxy.cut();
    };
    const program = `${session(server.url.replace(server.port, proxy.port))}
import numpy
print(numpy.array_equal(spark.range(5_000_000).toPandas()["id"], numpy.arange(5_000_000)))`;
    expect(await printedBy(["-c", program])).toBe("True\n");
    expect(cutsAt).toEqual([]);
  });
});

test("in front of a cluster, the example runs, and the UI says whose jobs they are", async () => {
  const cluster = await startCluster();
  const server = await startConnect(ROOT, [], cluster.env);
  onTestFinished(() => server.kill("SIGINT").then(() => cluster.stop()));
  const printed = await printedBy(["examples/pyspark-log-mining.py"], { cwd: ROOT, env: { SPARK_REMOTE: server.url } });
  expect(printed).toContain("|discovery|    1|\n| payments|    2|\n");
  expect(printed).toContain("8 requests\n");
  const { session: id, reason } = await server.logged("session ended");
  expect(reason).toBe("released");

  const api = (place: string) =>
    fetch(`${cluster.uiUrl.replace(/\/$/, "")}/api/v1/${place}`, {
      headers: { authorization: `Bearer ${cluster.token}` },
    }).then(response => response.text());
  const [application] = (await cluster.status()).applications;
  await expect
    .poll(() => api(`applications/${application.id}`), { timeout: 45_000 })
    .toMatch(new RegExp(`log mining, .*session ${id}`));

  await cluster.run(["kill", application.id]).done;
  expect((await server.done).code, "it ends with its application").toBe(1);
});

test("over TLS, the printed line works, and an idle session is freed and then refused", async () => {
  const [cert, key] = ["cert.pem", "key.pem"].map(name => path.join(folder, name));
  const made = await makeCertificate("localhost");
  fs.writeFileSync(cert, made.cert);
  fs.writeFileSync(key, made.key);
  const args = ["--master", "local[1]", "--tls-cert", cert, "--tls-key", key];
  const server = await startConnect(folder, [...args, "--conf", "hibana.connect.sessionTimeout=100ms"]);
  onTestFinished(() => server.kill("SIGINT"));
  const program = `${await pasted(server)}print(spark.version, flush=True)\ninput()\nspark.range(1).count()`;
  expect(server.stdout).not.toContain(server.token);
  const client: any = python(["-c", program], { env: { GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: cert } });
  await client.printed(/^4\.1\./);
  expect(await server.logged("session ended")).toMatchObject({ reason: "idle" });
  client.child.stdin.end("\n");
  expect((await client.done).stderr).toMatch(/INVALID_HANDLE.SESSION_CHANGED|NO_ACTIVE_SESSION/);
});

test("it does not listen beyond loopback without TLS or --trusted-network", async () => {
  const { code, stderr } = await hibana(["connect", "--host", "0.0.0.0"], { env: { HIBANA_HOME: folder } }).done;
  expect([code, stderr]).toEqual([1, expect.stringContaining("--trusted-network")]);
});
