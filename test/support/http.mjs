import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * A server on loopback. `handle` is given `{ method, url, headers, body }` and gives `{ status, headers, body }`, where
 * an object for a body is sent as JSON. Set `spoil` to have a request carried out but its answer lost.
 */
export async function serve(handle) {
  const served = { spoil: () => false, stop: () => void server.close().closeAllConnections() };
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const call = { method: request.method, url: new URL(request.url, served.url), headers: request.headers, body };
    const answer = await handle(call);
    if (served.spoil(call)) return void response.destroy();
    const isJson = answer.body?.constructor === Object;
    const bytes = Buffer.from(isJson ? JSON.stringify(answer.body) : (answer.body ?? ""));
    const type = isJson ? "application/json" : "application/octet-stream";
    const headers = { "content-type": type, "content-length": bytes.length, ...answer.headers };
    response.writeHead(answer.status ?? 200, headers).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return Object.assign(served, { host, url: `http://${host}` });
}

/** The answer to a request for some bytes, which honours its range. */
export function rangeOf(bytes, { range }, headers = {}) {
  if (!range) return { body: bytes, headers };
  const [start, last] = range.match(/\d+/g).map(Number);
  if (start >= bytes.length) return { status: 416, headers: { "content-range": `bytes */${bytes.length}` } };
  const body = bytes.subarray(start, last + 1);
  const stated = `bytes ${start}-${start + body.length - 1}/${bytes.length}`;
  return { status: 206, body, headers: { ...headers, "content-range": stated } };
}

/** An address at which nothing listens. */
export async function deadHost() {
  const { host, stop } = await serve(() => ({}));
  stop();
  return host;
}
