// Azure's Blob service, through which Data Lake Storage Gen2 is reached too. With a hierarchical namespace a folder is
// real, and shows as an empty blob with a mark. Hadoop's WASB connector leaves such blobs in any account.
import { randomUUID } from "node:crypto";
import type { ContainerClient, RestError } from "@azure/storage-blob";
import { HibanaError, importOptional } from "#base";
import { UPLOAD_PART_BYTES, UPLOADS_IN_FLIGHT } from "../stores/limits.ts";
import { type ObjectStore, objectFiles, type StoredFolder, type StoredObject } from "../stores/object-store.ts";
import type { Access, Store } from "../stores/store.ts";
import { AZURE, type AzureTarget, findContainer } from "./sign-in.ts";
import { SILENCE_LIMIT } from "./silence.ts";

const RETRIES = { maxTries: 5, retryDelayInMs: 200, maxRetryDelayInMs: 5000 };
const COPY_POLL_MS = 250;

interface Properties {
  etag?: string;
  contentLength?: number;
  lastModified?: Date;
}

/** An answer to HEAD has its code in a header. */
const codeOf = (error: RestError): string | undefined => error.response?.headers.get("x-ms-error-code") ?? error.code;

/** The SDK's error is never kept, since it holds the request with its signature. */
function azureError(error: RestError, { url, host }: AzureTarget): Error {
  if (error instanceof HibanaError) return error;
  const [status, code] = [error.statusCode, codeOf(error)];
  const service = new URL(url).host;
  if (code === "ContainerNotFound")
    return new HibanaError("the container does not exist. Create it, or check its name");
  // Azure answers a request that has no credentials as if nothing were there.
  if (status === 401 || status === 403 || code === "ResourceNotFound" || code === "PublicAccessNotPermitted") {
    return new HibanaError(
      `Azure refuses access (${code ?? status}). Check ${AZURE}.account.key.${host}, or that the SAS or the ` +
        "service principal is valid and may do this",
    );
  }
  if (status) return new Error(`${service} answers ${status} ${code ?? ""}`.trim());
  return new Error(`${service} cannot be reached (${code ?? error.name}). Check the account's name, and the network`);
}

function stored(key: string, properties: Properties, metadata?: Record<string, string>): StoredObject | StoredFolder {
  if (metadata?.hdi_isfolder === "true") return { key, isFolder: true };
  // A listing gives an ETag without its quotes.
  const version = `"${properties.etag!.replaceAll('"', "")}"`;
  return { key, size: properties.contentLength!, version, modifiedMs: properties.lastModified?.getTime() };
}

function blobsIn(container: ContainerClient, target: AzureTarget): ObjectStore {
  const blob = (key: string) => container.getBlockBlobClient(key);
  /** Gives undefined for an error that has one of the codes. */
  const unless = <T>(codes: string[], request: Promise<T>): Promise<T | undefined> =>
    request.catch(error => (codes.includes(codeOf(error)!) ? undefined : Promise.reject(azureError(error, target))));
  const propertiesOf = (key: string) => unless(["BlobNotFound"], blob(key).getProperties());
  return {
    async head(key) {
      const properties = await propertiesOf(key);
      return properties && stored(key, properties, properties.metadata);
    },
    async *list(prefix) {
      try {
        for await (const item of container.listBlobsByHierarchy("/", { prefix, includeMetadata: true })) {
          if (item.kind === "prefix") yield { key: item.name.slice(0, -1), isFolder: true };
          else yield stored(item.name, item.properties, item.metadata);
        }
      } catch (error) {
        throw azureError(error as RestError, target);
      }
    },
    async read({ key, version }, start, end) {
      const request = blob(key).download(start, end - start, { conditions: { ifMatch: version }, maxRetryRequests: 0 });
      const answer = await unless(["BlobNotFound", "ConditionNotMet"], request);
      return answer?.readableStreamBody as AsyncIterable<Buffer> | undefined;
    },
    write: async (key, body) =>
      void (await unless([], blob(key).uploadStream(body, UPLOAD_PART_BYTES, UPLOADS_IN_FLIGHT))),
    async writeNew(key, bytes) {
      const stamp = randomUUID();
      const request = blob(key).upload(bytes, bytes.length, { conditions: { ifNoneMatch: "*" }, metadata: { stamp } });
      if (await unless(["BlobAlreadyExists", "ConditionNotMet"], request)) return true;
      // A write whose answer was lost is sent again, and then meets itself.
      return (await propertiesOf(key))?.metadata?.stamp === stamp;
    },
    async copy(from, to) {
      const copying = blob(to).beginCopyFromURL(blob(from).url, { intervalInMs: COPY_POLL_MS });
      await unless(
        [],
        copying.then(poller => poller.pollUntilDone()),
      );
    },
    delete: async key => void (await unless(["BlobNotFound"], blob(key).delete())),
  };
}

async function containerOf({ target, credentials }: Access<AzureTarget>): Promise<ContainerClient> {
  const sdk = await importOptional("@azure/storage-blob", "Azure storage", () => import("@azure/storage-blob"));
  const { key, sas, token } = (await credentials()).secrets;
  const getToken = async () => {
    const { secrets, expiresAtMs = Infinity } = await credentials();
    return { token: secrets.token!, expiresOnTimestamp: expiresAtMs };
  };
  const signer = key ? new sdk.StorageSharedKeyCredential(target.account, key) : token ? { getToken } : undefined;
  const pipeline = sdk.newPipeline(signer, { retryOptions: RETRIES });
  pipeline.factories.push(SILENCE_LIMIT);
  return new sdk.ContainerClient(sas ? `${target.url}?${sas}` : target.url, pipeline);
}

export const AZURE_STORE: Store<AzureTarget> = {
  find: findContainer,
  connect: async access => objectFiles(blobsIn(await containerOf(access), access.target)),
};
