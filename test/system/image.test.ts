import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { output, ROOT } from "../support/processes.mjs";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-image-"));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

// Needs no container engine, and keeps all that it makes in the scratch folder.
const storage = ["--storage-driver", "vfs", "--root", `${scratch}/storage`, "--runroot", `${scratch}/run`];
const buildah = async (...args: string[]): Promise<string> =>
  (await output(["buildah", ...storage, ...args], { cwd: ROOT, env: { BUILDAH_ISOLATION: "chroot" } })).trim();

const locate = async (command: string) => fs.realpathSync((await output(["sh", "-c", `which ${command}`])).trim());

/** Stands in for the Node image, which may be out of reach: this machine's Node and npm, and a few tools. */
async function buildBase(): Promise<string> {
  const container = await buildah("from", "scratch");
  const root = await buildah("mount", container);
  const copy = (from: string, to: string) => fs.cpSync(from, root + to, { recursive: true, dereference: true });
  for (const command of ["node", "sh", "env", "ln", "rm", "chmod", "install", "cat"]) {
    const file = command === "node" ? process.execPath : await locate(command);
    copy(file, `/usr/bin/${command}`);
    for (const library of (await output(["ldd", file])).match(/\/\S+/g)!) copy(library, library);
  }
  copy(path.resolve(await locate("npm"), "../.."), "/usr/lib/node_modules/npm");
  fs.symlinkSync("../lib/node_modules/npm/bin/npm-cli.js", `${root}/usr/bin/npm`);
  fs.symlinkSync("usr/bin", `${root}/bin`);
  for (const folder of ["/usr/local/bin", "/tmp", "/etc"]) fs.mkdirSync(root + folder, { recursive: true });
  fs.chmodSync(`${root}/tmp`, 0o1777);
  fs.writeFileSync(`${root}/etc/passwd`, "root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n");
  const registry = (await output(["npm", "config", "get", "registry"])).trim();
  const variables = [
    "PATH=/usr/local/bin:/usr/bin",
    `npm_config_registry=${registry}`,
    "npm_config_prefer_offline=true",
  ];
  // The build must trust the registry as this machine's npm does.
  const authorities = (await output(["npm", "config", "get", "cafile"])).trim();
  if (fs.existsSync(authorities)) {
    copy(authorities, "/etc/npm-authorities.pem");
    variables.push("npm_config_cafile=/etc/npm-authorities.pem");
  }
  await buildah("config", ...variables.flatMap(variable => ["--env", variable]), container);
  await buildah("commit", "--quiet", "--rm", container, "base");
  return "localhost/base";
}

const JOB = `
import { SparkSession } from "hibana";
const spark = await SparkSession.builder().getOrCreate();
const counts = await spark.sparkContext.range(0, 10).map((n: number) => [n % 2, n]).reduceByKey((a, b) => a + b).collect();
console.log(process.getuid(), counts.sort().join(" "));`;

test("the Dockerfile builds an image that runs a job as a user other than root", async () => {
  const cache = (await output(["npm", "config", "get", "cache"])).trim();
  const options = ["--build-arg", `BASE_IMAGE=${await buildBase()}`, "--volume", `${cache}:/root/.npm`, "--pull-never"];
  await buildah("build", ...options, "--file", "docker/Dockerfile", "--tag", "hibana", ".");

  const container = await buildah("from", "--pull-never", "localhost/hibana");
  const root = await buildah("mount", container);
  expect(fs.existsSync(`${root}/opt/hibana/node_modules/vitest`), "development packages are left out").toBe(false);
  fs.writeFileSync(`${root}/job.ts`, JOB);
  const { config } = JSON.parse(await buildah("inspect", "--type", "image", "localhost/hibana")).OCIv1;
  expect(await buildah("run", container, "--", ...config.Entrypoint, "submit", "/job.ts")).toBe("1000 0,20 1,25");
});
