import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { HibanaError } from "#base";
import type { ConnectionSettings } from "#settings";

export function homeFolder(settings: ConnectionSettings): string {
  return path.resolve(settings["hibana.home"] ?? path.join(os.homedir(), ".hibana"));
}

export function tokenFile(settings: ConnectionSettings): string {
  return settings["hibana.tokenFile"] ?? path.join(homeFolder(settings), "token");
}

/** Reads a file that a setting names. `what` is for the error. */
export function readNamedFile(file: string, what: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw new HibanaError(`Cannot read the ${what} ${file} (${(error as NodeJS.ErrnoException).code}).`);
  }
}

/** Undefined if none was given and no daemon has made one here. */
export function findToken(settings: ConnectionSettings): string | undefined {
  const file = tokenFile(settings);
  const given = settings["hibana.token"];
  if (!given && !settings["hibana.tokenFile"] && !fs.existsSync(file)) return undefined;
  const token = given ?? readNamedFile(file, "token file").toString().trim();
  if (/^[!-~]{1,1024}$/.test(token)) return token;
  throw new HibanaError(`The token${given ? "" : ` in ${file}`} must be 1 to 1024 ASCII characters, with no spaces.`);
}

export function findOrCreateToken(settings: ConnectionSettings): string {
  const found = findToken(settings);
  if (found) return found;
  const file = tokenFile(settings);
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
    // A link appears whole and never replaces a file, so daemons that start together agree on one token.
    fs.linkSync(draft, file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!fs.existsSync(file)) {
      throw new HibanaError(`Cannot create the token ${file} (${code}). Set HIBANA_HOME or HIBANA_TOKEN.`);
    }
  } finally {
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
  return findToken(settings)!;
}

/** Takes a time that tells nothing of either secret, not even its length. */
export function secretsEqual(a: string, b: string): boolean {
  const digest = (secret: string): Buffer => createHash("sha256").update(secret).digest();
  return timingSafeEqual(digest(a), digest(b));
}

const mac = (token: string, text: string): string => createHmac("sha256", token).update(text).digest("hex");

export const bearerHeader = (token: string): string => `Bearer ${token}`;

/** Shows that the caller has the token, without giving it away. */
export const challengeHeader = (token: string, nonce: string): string =>
  `Challenge ${nonce}.${mac(token, `challenge:${nonce}`)}`;

export const proofOf = (token: string, executor: string, nonce: string): string =>
  mac(token, `proof:${executor}:${nonce}`);
