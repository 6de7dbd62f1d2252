// Microsoft's emulator of Azure Storage on loopback, with the container `lake`. It is large, so it is installed on
// first use and is no dependency of the project.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ContainerClient, StorageSharedKeyCredential } from "@azure/storage-blob";
import { output, ROOT, TestProcess } from "./processes.mjs";

const VERSION = "3.35.0";

export const ACCOUNT = "hibanatest";
export const ACCOUNT_KEY = Buffer.from("a key that no log shows").toString("base64");

async function installed() {
  const prefix = path.join(ROOT, `node_modules/.cache/azurite-${VERSION}`);
  // npm writes its lockfile last.
  if (!fs.existsSync(path.join(prefix, "package-lock.json"))) {
    const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    await output(["npm", "install", "--prefix", prefix, ...flags, `azurite@${VERSION}`]);
  }
  return path.join(prefix, "node_modules/azurite/dist/src/blob/main.js");
}

/** Given the files of a certificate and its key, it speaks HTTPS and takes OAuth tokens too. */
export async function startAzurite({ cert, key } = {}) {
  const flags = cert ? ["--cert", cert, "--key", key, "--oauth", "basic"] : [];
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-azurite-"));
  const always =
    "--blobHost 127.0.0.1 --blobPort 0 --inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent";
  const command = [process.execPath, await installed(), ...always.split(" "), ...flags];
  const server = new TestProcess(command, { cwd, env: { AZURITE_ACCOUNTS: `${ACCOUNT}:${ACCOUNT_KEY}` } });
  const [endpoint] = await server.printed(/https?:\/\/127\.0\.0\.1:\d+(?=\n)/);
  const credential = new StorageSharedKeyCredential(ACCOUNT, ACCOUNT_KEY);
  const tlsOptions = cert && { ca: fs.readFileSync(cert) };
  const container = new ContainerClient(`${endpoint}/${ACCOUNT}/lake`, credential, { tlsOptions });
  await container.create();
  async function stop() {
    await server.kill();
    fs.rmSync(cwd, { recursive: true });
  }
  return { endpoint, container, stop };
}
