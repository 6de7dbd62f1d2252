// Requests to the stores that have no SDK. Node's `fetch` takes no proxy, and unpacks what a range should count.
import http, { type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { pipeline, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../errors.ts";
import { CONNECT_TIMEOUT_MS, SILENCE_TIMEOUT_MS } from "../stores/limits.ts";
import { proxyAgentFor } from "./proxy.ts";

export interface Request {
  method?: string;
  headers?: OutgoingHttpHeaders;
  /** A stream can be sent only once, so its request is not tried again. */
  body?: string | Uint8Array | Readable;
  /** What to tell the user if nothing answers. */
  advice: string;
}

export type Answer = IncomingMessage & { statusCode: number };

const MAX_ATTEMPTS = 5;
const FIRST_PAUSE_MS = 100;
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];

function sendOnce(url: URL, { method, headers, body, advice }: Request): Promise<Answer> {
  const isStream = body instanceof Readable;
  // The server may just have closed a connection that was kept open.
  const agent = proxyAgentFor(url.href) ?? (isStream ? false : undefined);
  return new Promise((resolve, reject) => {
    const client = url.protocol === "https:" ? https : http;
    const request = client.request(url, { method, headers, agent, timeout: CONNECT_TIMEOUT_MS }, answer =>
      resolve(answer as Answer),
    );
    request.on("timeout", () => request.destroy(new Error("it stays silent")));
    // The rest of the URL may hold a token.
    request.on("error", error =>
      reject(new Error(`${url.host} cannot be reached (${errorCode(error) ?? error.message}). ${advice}`)),
    );
    request.setTimeout(SILENCE_TIMEOUT_MS);
    if (!isStream) return void request.end(body);
    // While the body is what keeps the request waiting, the silence is not the server's.
    body.on("resume", () => request.setTimeout(0));
    for (const event of ["pause", "end"]) body.on(event, () => request.setTimeout(SILENCE_TIMEOUT_MS));
    pipeline(body, request, () => {});
  });
}

/** Tries again after a fault that may pass. The caller reads the answer's body, or discards it with `resume`. */
export async function send(url: URL, request: Request): Promise<Answer> {
  for (let attempt = 1; attempt < MAX_ATTEMPTS && !(request.body instanceof Readable); attempt++) {
    const answer = await sendOnce(url, request).catch(() => undefined);
    if (answer && !PASSING_STATUSES.includes(answer.statusCode)) return answer;
    answer?.resume();
    await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1) * (1 + Math.random()));
  }
  return sendOnce(url, request);
}

/** Where an answer sends its request on to, if it does. */
export function redirectOf(answer: Answer, from: URL): URL | undefined {
  if (![301, 302, 303, 307, 308].includes(answer.statusCode) || !answer.headers.location) return undefined;
  answer.resume();
  const to = new URL(answer.headers.location, from);
  if (to.protocol === "https:" || to.protocol === from.protocol) return to;
  throw new Error(`${from.host} redirects to ${to.protocol}//${to.host}, which is not encrypted. Name that URL itself`);
}

/** Undefined for a body that is no JSON, such as a gateway's page. */
export async function jsonOf<Shape>(answer: Answer): Promise<Shape | undefined> {
  const body = await text(answer);
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
