// Azure's SDK waits for ever on a connection that has gone silent. Its `tryTimeoutInMs` binds only the server.
import http, { type ClientRequest } from "node:http";
import https from "node:https";
import type { RequestPolicyFactory } from "@azure/storage-blob";
import { SILENCE_TIMEOUT_MS } from "../stores/limits.ts";

/** What Node calls to give a request its socket. */
interface Dispatcher {
  addRequest(request: ClientRequest, options: object): void;
}

const AGENTS = { plain: new http.Agent({ keepAlive: true }), secure: new https.Agent({ keepAlive: true }) };

function impatient(agent: object): http.Agent {
  const addRequest: Dispatcher["addRequest"] = (request, options) => {
    // The SDK tries again after an error with this code.
    const silent = (): Error => Object.assign(new Error("it stays silent"), { code: "ETIMEDOUT" });
    request.setTimeout(SILENCE_TIMEOUT_MS, () => request.destroy(silent()));
    (agent as Dispatcher).addRequest(request, options);
  };
  return Object.create(agent, { addRequest: { value: addRequest } });
}

/** A request has an agent already if it goes through a proxy. */
export const SILENCE_LIMIT: RequestPolicyFactory = {
  create: next => ({
    sendRequest(request) {
      request.agent = impatient(request.agent ?? (request.url.startsWith("https:") ? AGENTS.secure : AGENTS.plain));
      return next.sendRequest(request);
    },
  }),
};
