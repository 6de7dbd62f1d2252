// docker/compose.yaml, built from network and mount namespaces. Each container has an address and a work folder of its
// own and cannot see the user's files. The host reaches the master alone, as under Docker Desktop.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { GATED, GATED_ANSWER } from "../cluster/helpers.ts";
import { CLI, eventually, output, ROOT, TestProcess } from "../support/processes.mjs";
import { condaProgram } from "../support/python.mjs";

const read = (file: string) => fs.readFileSync(path.join(ROOT, file), "utf8");
const { services } = parse(read("docker/compose.yaml"), { merge: true });
const imageEnv = Object.fromEntries([...read("docker/Dockerfile").matchAll(/^ENV (\w+)=(.*)$/gm)].map(m => m.slice(1)));

const MASTER_ON_BRIDGE = "10.77.0.2";
const MASTER_FROM_HOST = "10.78.0.1";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-compose-"));
const namespaces: string[] = [];
const containers: any[] = [];
const namespace = (name: string) => `hibana-${process.pid}-${name}`;
const ip = (name: string, command: string) => output(["ip", "-n", namespace(name), ...command.split(" ")]);

async function addNamespace(name: string) {
  await output(["ip", "netns", "add", namespace(name)]);
  namespaces.push(namespace(name));
  await ip(name, "link set lo up");
}

/** A cable between two namespaces. Each end is named for where it leads. */
async function wire(name: string, address: string, other: string) {
  await ip(name, `link add to-${other} type veth peer name to-${name} netns ${namespace(other)}`);
  await ip(name, `address add ${address}/24 dev to-${other}`);
  await ip(name, `link set to-${other} up`);
  await ip(other, `link set to-${name} up`);
}

/** The command that runs `command` as the container `name` of a service would. */
function inContainer(name: string, service: any, command: string[]) {
  const volumes = service.volumes.flatMap((volume: string) => {
    const [source, target, mode = "rw"] = volume.split(":");
    fs.mkdirSync(path.join(scratch, source), { recursive: true });
    return `mount --bind -o ${mode} "$0/${source}" ${target}`;
  });
  const script = [
    "mount -t tmpfs none /var/lib",
    `mkdir -p ${imageEnv.HIBANA_HOME} ${imageEnv.HIBANA_WORK_DIR}`,
    ...volumes,
    'mount --bind "$0/hosts" /etc/hosts',
    "mount -t tmpfs none examples",
    'exec "$@"',
  ].join(" && ");
  const full = ["ip", "netns", "exec", namespace(name), "unshare", "--mount", "sh", "-c", script, scratch, ...command];
  return [full, { cwd: ROOT, env: { ...imageEnv, ...service.environment } }] as const;
}

async function startContainer(name: string, service: any, address: string) {
  await addNamespace(name);
  await wire(name, address, "bridge");
  await ip("bridge", `link set to-${name} master br0`);
  const container: any = new TestProcess(...inContainer(name, service, [process.execPath, CLI, ...service.command]));
  containers.push(container);
  const [, ...check] = service.healthcheck.test;
  await eventually(async () => (await new TestProcess(...inContainer(name, service, check)).done).code === 0);
  return container;
}

let hostEnv: Record<string, string>;
const onHost = (...args: string[]) =>
  [["ip", "netns", "exec", namespace("host"), process.execPath, ...args], { cwd: ROOT, env: hostEnv }] as const;

beforeAll(async () => {
  fs.writeFileSync(path.join(scratch, "hosts"), `127.0.0.1 localhost\n${MASTER_ON_BRIDGE} master\n`);
  await addNamespace("bridge");
  await ip("bridge", "link add br0 up type bridge");
  await startContainer("master", services.master, MASTER_ON_BRIDGE);
  for (let i = 0; i < services.executor.deploy.replicas; i++) {
    await (await startContainer(`executor${i}`, services.executor, `10.77.0.${3 + i}`)).logged("registered");
  }

  await addNamespace("host");
  await wire("host", "10.78.0.2", "master");
  await ip("master", `address add ${MASTER_FROM_HOST}/24 dev to-host`);
  // No executor has a route back, so what the host sends one is dropped without a word.
  await ip("host", `route add default via ${MASTER_FROM_HOST}`);
  const token = await output(...inContainer("master", services.master, [process.execPath, CLI, "token"]));
  const port = services.master.ports[0].split(":").at(-1);
  hostEnv = { HIBANA_TOKEN: token.trim(), HIBANA_MASTER: `hibana://${MASTER_FROM_HOST}:${port}` };
});

afterAll(async () => {
  await Promise.all(containers.map(container => container.kill("SIGINT")));
  for (const name of namespaces) await output(["ip", "netns", "delete", name]);
  fs.rmSync(scratch, { recursive: true });
});

const locally = (file: string) =>
  output([process.execPath, CLI, "submit", "--master", "local[2]", file], { cwd: ROOT });

test.each(["word-count", "log-mining", "page-rank", "k-means", "broadcast-lookup", "custom-classes"])(
  "the example %s, submitted from the host, prints what it does in local mode",
  async name => {
    const file = `examples/${name}.ts`;
    const [relayed, local] = await Promise.all([output(...onHost(CLI, "submit", file)), locally(file)]);
    expect(relayed).toBe(local);
    expect(containers[1].log.findLast(({ msg }: any) => msg === "application joined").relayed).toBe(true);
  },
);

test("the SDK runs an example on the cluster, with the file that it reads", async () => {
  const program = `
    import { HibanaClient } from "hibana";
    const client = await HibanaClient.connect();
    const app = await client.submit({ file: "examples/log-mining.ts", files: ["examples/data"] });
    for await (const line of app.logs({ follow: true })) console.log(line);
    console.log((await app.wait()).state);`;
  const printed = await output(...onHost("--input-type=module", "--eval", program));
  expect(printed).toBe(`${await locally("examples/log-mining.ts")}finished\n`);
});

test("PySpark reaches the Spark Connect service from another container", async () => {
  const server = await startContainer("connect", services.connect, "10.77.0.20");
  const url = `sc://10.77.0.20:15002/;authorization=Bearer%20${hostEnv.HIBANA_TOKEN}`;
  const program = `from pyspark.sql import SparkSession
print(SparkSession.builder.remote("${url}").getOrCreate().range(100).count())`;
  expect(await output(...inContainer("executor0", services.executor, [condaProgram("python"), "-c", program]))).toBe(
    "100\n",
  );
  await containers.splice(containers.indexOf(server), 1)[0].kill("SIGINT");
});

test("another container reaches the metrics by the master's name", async () => {
  const scrape = `fetch("http://master:8080/metrics", { headers: { authorization: "Bearer " + process.env.HIBANA_TOKEN } })
    .then(response => response.text()).then(console.log)`;
  const scraper = { ...services.executor, environment: { HIBANA_TOKEN: hostEnv.HIBANA_TOKEN } };
  const printed = await output(...inContainer("executor0", scraper, [process.execPath, "--eval", scrape]));
  expect(printed).toContain('hibana_executors{state="alive"} 2');
});

test("jobs of the command and of the SDK survive the loss of an executor", async () => {
  const gate = path.join(scratch, "gate");
  const fromCommand: any = new TestProcess(...onHost(CLI, "submit", GATED, gate));
  await fromCommand.printed(/reducing/);
  const program = `
    import { HibanaClient } from "hibana";
    const app = await (await HibanaClient.connect()).submit({ file: process.argv[1], args: [process.argv[2]] });
    console.log(app.id, "on", (await app.status()).executor);
    for await (const line of app.logs({ follow: true })) console.log(line);`;
  const fromSdk: any = new TestProcess(...onHost("--input-type=module", "--eval", program, GATED, gate));
  const [, id, driverHost] = await fromSdk.printed(/^(\S+) on (\S+)\n/);
  const victim = containers.slice(1).find(({ log }) => !log.some(({ executor }: any) => executor === driverHost));
  await victim.until(() => victim.log.some(({ application }: any) => application === id));
  await victim.kill();
  fs.writeFileSync(gate, "");
  for (const { done } of [fromCommand, fromSdk]) expect((await done).stdout).toContain(GATED_ANSWER);
  expect(fromCommand.stdout.match(/^mapping/gm).length, "lost map outputs are made again").toBeGreaterThan(4);
});
