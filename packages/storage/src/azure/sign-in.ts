// Finds an Azure container's address and credentials in the settings of Hadoop's ABFS and WASB connectors.
import { HibanaError } from "#base";
import { jsonOf, send } from "../http/send.ts";
import { keptFresh } from "../stores/renewal.ts";
import type { Access, Credentials, StoreConfig } from "../stores/store.ts";

export interface AzureTarget {
  /** Of the container, at the Blob service. */
  url: string;
  account: string;
  /** The account's host as the path has it, with which its settings end. */
  host: string;
}

export const AZURE = "spark.hadoop.fs.azure";

const RESOURCE = "https://storage.azure.com/";

type Setting = (name: string) => string | undefined;

interface TokenAnswer {
  access_token?: string;
  expires_in?: number | string;
  error?: string;
}

function required(setting: Setting, name: string): string {
  const value = setting(name);
  if (value) return value;
  throw new HibanaError(`${AZURE}.${name} is missing, and this way to sign in to Azure needs it. Set it.`);
}

/** OAuth's grant for a client with a secret. Both versions of Microsoft's endpoint are in use. */
function servicePrincipal(setting: Setting): () => Promise<Credentials> {
  const provider = setting("account.oauth.provider.type");
  if (provider && !provider.endsWith(".ClientCredsTokenProvider")) {
    throw new HibanaError(`${provider} is not supported. Use ClientCredsTokenProvider, a SAS or the account's key.`);
  }
  const [id, secret, endpoint] = ["id", "secret", "endpoint"].map(name =>
    required(setting, `account.oauth2.client.${name}`),
  );
  const advice = `Check ${AZURE}.account.oauth2.client.endpoint.`;
  const url = URL.parse(endpoint);
  if (url?.protocol !== "https:") throw new HibanaError(`A client's secret is sent only over HTTPS. ${advice}`);
  const form = new URLSearchParams({ grant_type: "client_credentials", client_id: id, client_secret: secret });
  if (url.pathname.includes("/v2.0/")) form.set("scope", `${RESOURCE}.default`);
  else form.set("resource", RESOURCE);
  return keptFresh(async () => {
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const answer = await send(url, { method: "POST", headers, body: String(form), advice });
    const { access_token: token, expires_in, error } = (await jsonOf<TokenAnswer>(answer)) ?? {};
    if (token) return { secrets: { token }, expiresAtMs: Date.now() + 1000 * Number(expires_in) };
    throw new HibanaError(
      `${url.host} refuses the service principal (${error ?? answer.statusCode}). Check the id, the secret and the ` +
        `endpoint in ${AZURE}.account.oauth2.client.`,
    );
  });
}

export async function findContainer(root: string, { conf, settings }: StoreConfig): Promise<Access<AzureTarget>> {
  const [, container, host, account, cloud] = /\/\/(.+)@((.+?)\.(?:dfs|blob)\.(.+))$/.exec(root)!;
  const hosts = [host, `${account}.dfs.${cloud}`, `${account}.blob.${cloud}`];
  const first = (names: string[]): string | undefined =>
    names.map(name => conf[`${AZURE}.${name}`]?.trim()).find(Boolean);
  const ofAccount: Setting = name => first(hosts.map(each => `${name}.${each}`));
  const setting: Setting = name => ofAccount(name) ?? first([name]);
  const containerSas = ofAccount(`sas.fixed.token.${container}`) ?? ofAccount(`sas.${container}`);
  const sas = (containerSas ?? setting("sas.fixed.token"))?.replace(/^\?/, "");
  const key = setting("account.key");

  const fixed = (secrets: Credentials["secrets"]) => async (): Promise<Credentials> => ({ secrets });
  const signIn = (type: string | undefined): Access["credentials"] => {
    if (type === undefined) return fixed(key && !containerSas ? { key } : { sas });
    if (/^SharedKey$/i.test(type)) return fixed({ key: required(setting, "account.key") });
    if (/^SAS$/i.test(type)) return fixed({ sas: sas ?? required(setting, "sas.fixed.token") });
    if (/^OAuth$/i.test(type)) return servicePrincipal(setting);
    throw new HibanaError(`${AZURE}.account.auth.type must be SharedKey, SAS or OAuth, not ${JSON.stringify(type)}.`);
  };
  const endpoint = settings["hibana.azure.endpoint"]?.replace(/\/+$/, "");
  const service = endpoint ? `${endpoint}/${account}` : `https://${account}.blob.${cloud}`;
  return {
    target: { url: `${service}/${container}`, account, host },
    credentials: signIn(setting("account.auth.type")),
  };
}
