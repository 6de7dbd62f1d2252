// Enough of S3 to save and read, in memory and on loopback. A test gives it the habits of other stores with `before`.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { filesOf, s3Settings } from "./connect.ts";

export interface Call {
  name: string;
  key: string;
  query: URLSearchParams;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string | number>;
  body?: string | Buffer;
}

const xml = (tag: string, fields: object): string => {
  const inner = Object.entries(fields).flatMap(([name, values]) =>
    [values ?? []].flat().map(value => (typeof value === "object" ? xml(name, value) : `<${name}>${value}</${name}>`)),
  );
  return `<${tag}>${inner.join("")}</${tag}>`;
};

export const answer = (fields: object): Answer => ({ body: xml("Result", fields) });
export const refusal = (status: number, Code: string, Message = Code): Answer => ({
  status,
  body: xml("Error", { Code, Message }),
});

function nameOf({ method, headers }: http.IncomingMessage, query: URLSearchParams): string {
  if (query.has("list-type")) return "List";
  if (query.has("uploads")) return method === "GET" ? "ListUploads" : "BeginUpload";
  const copies = "x-amz-copy-source" in headers;
  if (query.has("uploadId"))
    return { PUT: copies ? "CopyPart" : "PutPart", POST: "EndUpload", DELETE: "AbortUpload" }[method];
  return { HEAD: "Head", GET: "Get", PUT: copies ? "Copy" : "Put", DELETE: "Delete" }[method];
}

export class MockS3 {
  readonly objects = new Map<string, { body: Buffer; etag: string; stamp?: string }>();
  readonly uploads = new Map<string, { key: string; parts: Buffer[] }>();
  /** May hold a call up, or answer in the store's place. */
  before: (call: Call) => Answer | undefined | Promise<Answer | undefined> = () => undefined;
  pageSize = 1000;
  host = "";

  put(key: string, contents: string | Buffer, stamp?: string, etag = createHash("md5").update(contents).digest("hex")) {
    this.objects.set(key, { body: Buffer.from(contents), etag: `"${etag}"`, stamp });
    return `"${etag}"`;
  }

  keys = () => [...this.objects.keys()].sort();

  #list(query: URLSearchParams): Answer {
    const prefix = query.get("prefix") ?? "";
    const cut = (key: string) => (query.has("delimiter") && key.slice(0, key.indexOf("/", prefix.length) + 1)) || key;
    const names = [
      ...new Set(
        this.keys()
          .filter(key => key.startsWith(prefix))
          .map(cut),
      ),
    ];
    const left = names.filter(name => name > (query.get("continuation-token") ?? ""));
    const page = left.slice(0, Math.min(this.pageSize, Number(query.get("max-keys") ?? 1000)));
    const isFolder = (name: string) => query.has("delimiter") && name !== prefix && name.endsWith("/");
    const describe = (Key: string) => ({
      Key,
      Size: this.objects.get(Key).body.length,
      ETag: this.objects.get(Key).etag,
      LastModified: "2027-01-01T00:00:00.000Z",
    });
    return answer({
      IsTruncated: page.length < left.length,
      NextContinuationToken: page.length < left.length ? page.at(-1) : undefined,
      Contents: page.filter(name => !isFolder(name)).map(describe),
      CommonPrefixes: page.filter(isFolder).map(Prefix => ({ Prefix })),
    });
  }

  #listUploads(query: URLSearchParams): Answer {
    const all = [...this.uploads].map(([UploadId, { key }]) => ({ Key: key, UploadId }));
    const left = all.filter(({ Key }) => Key.startsWith(query.get("prefix")) && Key > (query.get("key-marker") ?? ""));
    const Upload = left.slice(0, this.pageSize);
    return answer({ Upload, IsTruncated: Upload.length < left.length, NextKeyMarker: Upload.at(-1)?.Key });
  }

  handle({ name, key, query, headers, body }: Call): Answer {
    const source = headers["x-amz-copy-source"] as string | undefined;
    const object = this.objects.get(source ? decodeURIComponent(source).replace(/^\/?[^/]+\//, "") : key);
    if (!object && (source || name === "Head" || name === "Get")) return refusal(404, "NoSuchKey");
    const [start, last] =
      String(headers.range ?? headers["x-amz-copy-source-range"])
        .match(/\d+/g)
        ?.map(Number) ?? [];
    const bytes = object?.body.subarray(start, last === undefined ? undefined : last + 1);
    const id = query.get("uploadId") ?? randomUUID();
    switch (name) {
      case "List":
        return this.#list(query);
      case "ListUploads":
        return this.#listUploads(query);
      case "Head":
      case "Get":
        if ((headers["if-match"] ?? object.etag) !== object.etag) return refusal(412, "PreconditionFailed");
        return { body: bytes, headers: { etag: object.etag, "x-amz-meta-stamp": object.stamp ?? "" } };
      case "Put":
        if (headers["if-none-match"] && object) return refusal(412, "PreconditionFailed");
        return { headers: { etag: this.put(key, body, headers["x-amz-meta-stamp"] as string) } };
      case "Copy":
        return answer({ ETag: this.put(key, bytes) });
      case "BeginUpload":
        this.uploads.set(id, { key, parts: [] });
        return answer({ UploadId: id });
      case "PutPart":
      case "CopyPart":
        this.uploads.get(id).parts[Number(query.get("partNumber")) - 1] = source ? bytes : body;
        return { ...answer({ ETag: id }), headers: { etag: id } };
      case "EndUpload": {
        const ETag = this.put(key, Buffer.concat(this.uploads.get(id).parts), undefined, id);
        this.uploads.delete(id);
        return answer({ ETag });
      }
      default:
        if (name === "Delete") this.objects.delete(key);
        else this.uploads.delete(id);
        return { status: 204 };
    }
  }

  /** A file system with a client of its own, as another program would have. */
  connect(settings: object = {}) {
    const keys = { accessKey: "mock", secretKey: "mock-secret" };
    return filesOf("s3://lake", { ...s3Settings({ endpoint: `http://${this.host}`, ...keys }), ...settings });
  }
}

/** It has one bucket, whatever its name. Gives the function that stops it. */
export async function serveMockS3(store: MockS3): Promise<() => void> {
  process.env.AWS_EC2_METADATA_DISABLED = "true";
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://mock");
    const key = decodeURIComponent(pathname).replace(/^\/[^/]+\/?/, "");
    const call = { name: nameOf(request, query), key, query, headers: request.headers, body: await buffer(request) };
    const { status = 200, headers, body = "" } = (await store.before(call)) || store.handle(call);
    response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  store.host = `127.0.0.1:${server.address().port}`;
  return () => void server.close().closeAllConnections();
}

/** A store that lasts for one test. */
export async function startMockS3(): Promise<MockS3> {
  const store = new MockS3();
  onTestFinished(await serveMockS3(store));
  return store;
}
