// Google Cloud Storage, by its JSON API. An object's generation is its version, and generation 0 is no object.
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { HibanaError } from "#base";
import { type Answer, jsonOf, type Request, send } from "../http/send.ts";
import { UPLOAD_PART_BYTES } from "../stores/limits.ts";
import { type ObjectStore, objectFiles, type StoredFolder, type StoredObject } from "../stores/object-store.ts";
import { keptFresh } from "../stores/renewal.ts";
import type { Access, Store } from "../stores/store.ts";
import { findBucket, type GoogleTarget, SIGN_IN } from "./sign-in.ts";

interface GoogleObject {
  name: string;
  size: string;
  generation: string;
  updated: string;
  metadata?: { stamp?: string };
}

interface Page {
  items?: GoogleObject[];
  prefixes?: string[];
  nextPageToken?: string;
}

/** `expected` are the statuses, besides those of success, that are no error. */
type Call = Omit<Request, "advice"> & { query?: Record<string, string | undefined>; expected?: number[] };

const RESUME_INCOMPLETE = 308;

const stored = ({ name, size, generation, updated }: GoogleObject): StoredObject => ({
  key: name,
  size: Number(size),
  version: generation,
  modifiedMs: Date.parse(updated),
});

async function googleError(answer: Answer, host: string): Promise<Error> {
  const { statusCode } = answer;
  const message = (await jsonOf<{ error?: { message?: string } }>(answer))?.error?.message ?? answer.statusMessage;
  if (statusCode === 401) return new HibanaError(`Google refuses the credentials, or there are none. ${SIGN_IN}`);
  if (statusCode === 403) {
    return new HibanaError(`access is denied (${message}). Give the account a role such as Storage Object User`);
  }
  if (statusCode === 404 && /bucket does not exist/.test(message ?? "")) {
    return new HibanaError("the bucket does not exist. Create it, or check its name");
  }
  return new Error(`${host} answers ${statusCode}: ${message}`);
}

class Bucket implements ObjectStore {
  readonly #target: GoogleTarget;
  readonly #credentials: Access["credentials"];

  constructor({ target, credentials }: Access<GoogleTarget>) {
    this.#target = target;
    this.#credentials = keptFresh(credentials);
  }

  #pathOf(key?: string): string {
    return `b/${this.#target.bucket}/o${key === undefined ? "" : `/${encodeURIComponent(key)}`}`;
  }

  async #call(path: string, { query = {}, expected = [], headers, ...request }: Call = {}): Promise<Answer> {
    const url = new URL(path, this.#target.endpoint.replace(/\/*$/, "/"));
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const { token } = (await this.#credentials()).secrets;
    const answer = await send(url, {
      ...request,
      headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
      advice: "Check the network, and spark.hadoop.fs.gs.storage.root.url if it is set",
    });
    if (answer.statusCode < 300) return answer;
    if (expected.includes(answer.statusCode)) return answer.resume();
    throw await googleError(answer, url.host);
  }

  async #describe(key: string): Promise<GoogleObject | undefined> {
    const answer = await this.#call(`storage/v1/${this.#pathOf(key)}`, { expected: [404] });
    return answer.statusCode === 404 ? undefined : jsonOf(answer);
  }

  async head(key: string): Promise<StoredObject | undefined> {
    const object = await this.#describe(key);
    return object && stored(object);
  }

  async *list(prefix: string): AsyncGenerator<StoredObject | StoredFolder> {
    let pageToken: string | undefined;
    do {
      const query = { prefix, delimiter: "/", pageToken };
      const page = (await jsonOf<Page>(await this.#call(`storage/v1/${this.#pathOf()}`, { query })))!;
      for (const folder of page.prefixes ?? []) yield { key: folder.slice(0, -1), isFolder: true };
      yield* (page.items ?? []).map(stored);
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  async read({ key, version }: StoredObject, start: number, end: number): Promise<Answer | undefined> {
    const answer = await this.#call(`storage/v1/${this.#pathOf(key)}`, {
      query: { alt: "media", ifGenerationMatch: version },
      // Without it, Google unpacks an object that is stored with the encoding gzip, and ignores the range.
      headers: { range: `bytes=${start}-${end - 1}`, "accept-encoding": "gzip" },
      expected: [404, 412],
    });
    if (answer.statusCode >= 400) return undefined;
    if (answer.headers["content-encoding"] !== "gzip" || key.endsWith(".gz")) return answer;
    answer.destroy();
    throw new HibanaError("it is stored with the content encoding gzip. End its name with .gz, or store it unpacked");
  }

  /** Sends the body in parts, each of which can be sent again. The object appears with the last. */
  async write(key: string, body: Readable): Promise<void> {
    const query = { uploadType: "resumable", name: key };
    const begun = await this.#call(`upload/storage/v1/${this.#pathOf()}`, { method: "POST", query });
    const session = begun.resume().headers.location!;
    let [sent, held, heldBytes] = [0, [] as Buffer[], 0];
    for await (const chunk of body) {
      held.push(chunk);
      heldBytes += chunk.length;
      while (heldBytes > UPLOAD_PART_BYTES) {
        const bytes = held.length === 1 ? held[0] : Buffer.concat(held);
        const kept = await this.#sendPart(session, sent, bytes.subarray(0, UPLOAD_PART_BYTES));
        [sent, held, heldBytes] = [sent + kept, [bytes.subarray(kept)], heldBytes - kept];
      }
    }
    const range = heldBytes > 0 ? `${sent}-${sent + heldBytes - 1}` : "*";
    const headers = { "content-range": `bytes ${range}/${sent + heldBytes}` };
    (await this.#call(session, { method: "PUT", headers, body: Buffer.concat(held) })).resume();
  }

  /** Gives how many of the bytes Google has kept, which need not be all. */
  async #sendPart(session: string, start: number, body: Buffer): Promise<number> {
    const headers = { "content-range": `bytes ${start}-${start + body.length - 1}/*` };
    const answer = await this.#call(session, { method: "PUT", headers, body, expected: [RESUME_INCOMPLETE] });
    const kept = Number(answer.headers.range?.split("-")[1]) + 1 - start;
    if (kept > 0) return kept;
    throw new Error("Google kept nothing of a part of the upload");
  }

  async writeNew(key: string, bytes: Buffer): Promise<boolean> {
    const stamp = randomUUID();
    const boundary = randomUUID();
    const opening = (type: string): string => `--${boundary}\r\ncontent-type: application/${type}\r\n\r\n`;
    const before = `${opening("json")}${JSON.stringify({ name: key, metadata: { stamp } })}\r\n${opening("octet-stream")}`;
    const answer = await this.#call(`upload/storage/v1/${this.#pathOf()}`, {
      method: "POST",
      query: { uploadType: "multipart", ifGenerationMatch: "0" },
      headers: { "content-type": `multipart/related; boundary=${boundary}` },
      body: Buffer.concat([Buffer.from(before), bytes, Buffer.from(`\r\n--${boundary}--`)]),
      expected: [412],
    });
    // A write whose answer was lost is sent again, and then meets itself.
    return answer.resume().statusCode !== 412 || (await this.#describe(key))?.metadata?.stamp === stamp;
  }

  async copy(from: string, to: string): Promise<void> {
    const path = `storage/v1/${this.#pathOf(from)}/rewriteTo/${this.#pathOf(to)}`;
    for (let rewriteToken: string | undefined, done = false; !done; ) {
      const answer = await this.#call(path, { method: "POST", query: { rewriteToken } });
      ({ done, rewriteToken } = (await jsonOf<{ done: boolean; rewriteToken?: string }>(answer))!);
    }
  }

  async delete(key: string): Promise<void> {
    (await this.#call(`storage/v1/${this.#pathOf(key)}`, { method: "DELETE", expected: [404] })).resume();
  }
}

export const GOOGLE_STORE: Store<GoogleTarget> = {
  find: findBucket,
  connect: async access => objectFiles(new Bucket(access)),
};
