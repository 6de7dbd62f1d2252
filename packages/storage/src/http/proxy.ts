import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { remembered } from "#base";

const agents = new Map<string, HttpsProxyAgent<string>>();

/** Goes through the proxy that HTTPS_PROXY and NO_PROXY name on this machine, if they name one. */
export function proxyAgentFor(url: string): HttpsProxyAgent<string> | undefined {
  const isNamed = process.env.HTTPS_PROXY || process.env.https_proxy;
  const proxy = isNamed && url.startsWith("https:") && getProxyForUrl(url);
  return proxy ? remembered(agents, proxy, () => new HttpsProxyAgent(proxy, { keepAlive: true })) : undefined;
}
