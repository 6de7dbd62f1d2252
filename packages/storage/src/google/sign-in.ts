// Finds credentials for Google Cloud Storage. Only the driver signs in, and tasks get tokens that expire.
import { HibanaError, importOptional } from "#base";
import { keptFresh } from "../stores/renewal.ts";
import type { Access, Credentials, StoreConfig } from "../stores/store.ts";

export interface GoogleTarget {
  endpoint: string;
  bucket: string;
}

export const SIGN_IN: string =
  "Set GOOGLE_APPLICATION_CREDENTIALS or spark.hadoop.fs.gs.auth.service.account.json.keyfile to a key file, or run " +
  "gcloud auth application-default login";

const SCOPE = "https://www.googleapis.com/auth/devstorage.read_write";

async function signIn(keyFilename: string | undefined): Promise<Access["credentials"]> {
  const library = await importOptional(
    "google-auth-library",
    "Signing in to Google",
    () => import("google-auth-library"),
  );
  const auth = new library.GoogleAuth({ keyFilename, scopes: SCOPE });
  return keptFresh(async (): Promise<Credentials> => {
    try {
      const client = await auth.getClient();
      const { token } = await client.getAccessToken();
      return { secrets: { token: token! }, expiresAtMs: client.credentials.expiry_date ?? undefined };
    } catch (error) {
      // The library's error holds the signed request, and one of JSON quotes the key file.
      const reason = error instanceof SyntaxError ? "the key file is not JSON" : (error as Error).message;
      throw new HibanaError(`Google gives no access token (${reason.split(/\. |\n/)[0]}). ${SIGN_IN}`);
    }
  });
}

export async function findBucket(root: string, { settings, connection }: StoreConfig): Promise<Access<GoogleTarget>> {
  const target = { endpoint: settings["spark.hadoop.fs.gs.storage.root.url"], bucket: root.slice("gs://".length) };
  const token = connection["hibana.gs.accessToken"];
  if (settings["spark.hadoop.fs.gs.auth.type"] === "UNAUTHENTICATED") {
    return { target, credentials: async () => ({ secrets: {} }) };
  }
  if (token) return { target, credentials: async () => ({ secrets: { token } }) };
  const keyFile =
    settings["spark.hadoop.fs.gs.auth.service.account.json.keyfile"] ??
    settings["spark.hadoop.google.cloud.auth.service.account.json.keyfile"];
  return { target, credentials: await signIn(keyFile) };
}
