// Single files on web servers, to read. A URL's query may be a signature, and says nothing of the file's format. So a
// listed file's path leaves it out, and its version carries it to the tasks.
import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import type { Entry, FileSystem } from "../file-system.ts";
import { withoutQuery } from "../paths.ts";
import type { Bytes } from "../stores/download.ts";
import { doing, versionedInput } from "../stores/faults.ts";
import type { Store } from "../stores/store.ts";
import { type Answer, redirectOf, send } from "./send.ts";

const MAX_REDIRECTS = 10;

type Version = { url: string; validator?: string };

/** Gives nothing for a file that is not there. A signed URL allows GET alone, so HEAD is never used. */
async function get(address: string, start: number, end: number): Promise<Answer | undefined> {
  const headers = { range: `bytes=${start}-${end - 1}`, "accept-encoding": "identity", "user-agent": "hibana" };
  for (let url = new URL(address), redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = await send(url, { headers, advice: "Check the URL, and HTTPS_PROXY if there is a proxy" });
    const next = redirectOf(answer, url);
    if (!next) return accepted(answer);
    url = next;
  }
  throw new HibanaError("the server redirects without end. Check the URL");
}

function accepted(answer: Answer): Answer | undefined {
  const { statusCode, statusMessage, headers } = answer;
  const encoding = headers["content-encoding"] ?? "identity";
  // An empty file has no first byte, which is 416.
  if ([200, 206, 416].includes(statusCode) && encoding === "identity") return answer;
  answer.destroy();
  if (statusCode === 404 || statusCode === 410) return undefined;
  if (statusCode < 300) throw new HibanaError(`the server sends it only packed as ${encoding}. Download it first`);
  const reason = `the server answers ${statusCode} ${statusMessage}`;
  if (statusCode >= 500 || statusCode === 429) throw new Error(`${reason}. Try again later`);
  throw new HibanaError(`${reason}. Give a URL that is public, or one that is signed and has not expired`);
}

const validatorOf = ({ headers }: Answer): string | undefined => headers.etag ?? headers["last-modified"];

function statedSize({ statusCode, headers }: Answer): number | undefined {
  if (statusCode === 416) return 0;
  const size = statusCode === 206 ? /\/(\d+)$/.exec(headers["content-range"] ?? "")?.[1] : headers["content-length"];
  return size === undefined ? undefined : Number(size);
}

async function stat(url: string): Promise<Entry | undefined> {
  const answer = await get(url, 0, 1);
  if (!answer) return undefined;
  const size = statedSize(answer);
  answer.destroy();
  // Without either, two tasks could read parts of two different answers, and nothing would show it.
  if (size === undefined || (size > 0 && !validatorOf(answer))) {
    throw new HibanaError(
      "the server does not give both its length and an ETag or a time, so it may differ each time. Download it first",
    );
  }
  const version = JSON.stringify({ url, validator: validatorOf(answer) } satisfies Version);
  const modifiedMs = Date.parse(answer.headers["last-modified"] ?? "") || undefined;
  return { kind: "file", path: withoutQuery(url), size, version, modifiedMs };
}

/** For a server that sends the whole file, whatever range it is asked for. */
async function* slice(whole: AsyncIterable<Buffer>, start: number, end: number): AsyncGenerator<Buffer> {
  let position = 0;
  for await (const chunk of whole) {
    if (position + chunk.length > start) yield chunk.subarray(Math.max(0, start - position), end - position);
    position += chunk.length;
    if (position >= end) return;
  }
}

async function read(file: ListedFile, start: number, end: number): Promise<Bytes | undefined> {
  const { url, validator }: Version = JSON.parse(file.version);
  const answer = await get(url, start, end);
  if (!answer || validatorOf(answer) !== validator || statedSize(answer) !== file.size) return void answer?.destroy();
  return answer.statusCode === 206 ? answer : slice(answer, start, end);
}

function refuseWriting(path: string): never {
  throw new HibanaError(`${withoutQuery(path)} is on a web server, which can only be read. Save to a disk or a store.`);
}

const WEB_FILES: FileSystem = {
  movesFolders: false,
  commitPatienceMs: 0,
  open: file => versionedInput(file, (start, end) => read(file, start, end)),
  stat: url => doing("read", withoutQuery(url), () => stat(url)),
  // Stamps serve commits, of which there are none here.
  stamp: async () => undefined,
  async list(folder) {
    throw new HibanaError(`${withoutQuery(folder)} cannot be listed, since it is on a web server. Name each file.`);
  },
  create: refuseWriting,
  makeFolder: async path => refuseWriting(path),
  writeNew: async path => refuseWriting(path),
  move: async (_, to) => refuseWriting(to),
  remove: async ({ path }) => refuseWriting(path),
  async flush() {},
};

export const WEB_STORE: Store<null> = {
  find: async () => ({ target: null, credentials: async () => ({ secrets: {} }) }),
  connect: async () => WEB_FILES,
};
