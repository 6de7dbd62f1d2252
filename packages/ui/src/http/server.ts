import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type Endpoint, isWildcard, joinHostPort, listenError, type RunningServer } from "#protocol";
import type { Source } from "../source.ts";
import { Access } from "./access.ts";
import { answerApi } from "./api.ts";
import { APP_PAGE, assetAt, type Content, loginPage } from "./documents.ts";
import { Refusal } from "./refusal.ts";

const API = "/api/v1";
const MAX_LOGIN_BYTES = 2048;

const POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS = {
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

export interface RunningUi extends RunningServer {
  url: string;
  /** A link that logs one browser in, once. The code is in the fragment, which reaches no log or proxy. */
  loginLink(): string;
  /** Lets the process end while it is served. */
  unref(): void;
}

interface Answer extends Content {
  status?: number;
  headers?: http.OutgoingHttpHeaders;
}

const json = (value: unknown): Content => ({ type: "application/json", body: JSON.stringify(value) });

async function logIn(request: http.IncomingMessage, access: Access): Promise<Answer> {
  if (!(Number(request.headers["content-length"]) <= MAX_LOGIN_BYTES)) {
    throw new Refusal(413, `A login needs a Content-Length of at most ${MAX_LOGIN_BYTES}.`);
  }
  return { ...json({}), headers: { "set-cookie": access.logIn(request, (await text(request)).trim()) } };
}

async function answer(request: http.IncomingMessage, source: Source, access: Access): Promise<Answer> {
  const [, pathname, query] = /^([^?]*)(.*)$/s.exec(request.url!)!;
  const method = request.method === "HEAD" ? "GET" : request.method!;
  if (pathname === "/healthz") return { type: "text/plain", body: "ok\n" };
  access.checkSite(request);
  if (method === "POST" && pathname === "/login") return logIn(request, access);

  // The pages lead a browser from an address that they do not know to the first of them.
  const isBrowsing = request.headers.accept?.includes("text/html") && !/^\/(api\/|assets\/|metrics$)/.test(pathname);
  const isPage = method === "GET" && (isBrowsing || /^\/($|login$|applications($|\/))/.test(pathname));
  if (!access.admits(request)) {
    if (isPage) return { ...(await loginPage()), status: 401 };
    throw new Refusal(401, 'Send the token as "Authorization: Bearer TOKEN". `hibana token` prints it.');
  }
  if (isPage) return APP_PAGE;
  const asset = method === "GET" && (await assetAt(pathname));
  if (asset) return asset;
  if (pathname.startsWith(`${API}/`)) {
    return json(await answerApi(source, method, pathname.slice(API.length), new URLSearchParams(query)));
  }
  const { metrics } = source;
  if (method === "GET" && pathname === "/metrics" && metrics) {
    return { type: metrics.contentType, body: await metrics.text() };
  }
  throw new Refusal(404, "There is no such page.");
}

function answerFor(error: Error): Answer {
  return { ...json({ error: error.message }), status: error instanceof Refusal ? error.status : 500 };
}

/** Serves the pages, the API, the metrics and the health check. `names` are host names to answer to. */
export async function serveUi(
  source: Source,
  { host, token, tls, settings }: Omit<Endpoint, "settings"> & Partial<Endpoint>,
  wantedPort: number,
  names: string[] = [],
): Promise<RunningUi> {
  const access = new Access(token, [settings?.["hibana.host"] ?? host, ...names], tls?.cert);
  const respond: http.RequestListener = async (request, response) => {
    const { status = 200, type, body, headers, sources } = await answer(request, source, access).catch(answerFor);
    const policy = sources ? `${POLICY}; ${sources}` : POLICY;
    response
      .writeHead(status, { ...HEADERS, ...headers, "content-type": type, "content-security-policy": policy })
      .end(body);
  };
  const server = tls ? https.createServer(tls, respond) : http.createServer(respond);
  await once(server.listen(wantedPort, host), "listening").catch(error => {
    throw listenError(error, joinHostPort(host, wantedPort), "--ui-port");
  });
  const { port } = server.address() as AddressInfo;
  const urlOf = (name: string): string => `${tls ? "https" : "http"}://${joinHostPort(name, port)}`;
  return {
    port,
    url: urlOf(host),
    loginLink: () => `${urlOf(isWildcard(host) ? "localhost" : host)}/#code=${access.newCode()}`,
    unref: () => void server.unref().on("connection", socket => socket.unref()),
    close: () => server.close().closeAllConnections(),
  };
}
