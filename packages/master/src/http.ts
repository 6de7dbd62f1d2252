import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { type Endpoint, joinHostPort, listenError, type RunningServer } from "#protocol";

const respond: http.RequestListener = (request, response) => {
  const healthy = request.url === "/healthz";
  response.writeHead(healthy ? 200 : 404, { "content-type": "text/plain" }).end(healthy ? "ok\n" : "Not found\n");
};

/** The UI port. */
export async function serveHttp({ host, tls }: Endpoint, port: number): Promise<RunningServer> {
  const server = tls ? https.createServer(tls, respond) : http.createServer(respond);
  await once(server.listen(port, host), "listening").catch(error => {
    throw listenError(error, joinHostPort(host, port), "--ui-port");
  });
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}
