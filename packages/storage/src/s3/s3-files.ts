// S3 and the stores that imitate it, as a file system whose folders are the prefixes of keys. It does not build on
// stores/object-store.ts, since it must also abort unfinished uploads, cope with policies that deny HEAD or listing, and
// find out whether a store really has a conditional write.

import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import * as s3 from "@aws-sdk/client-s3";
import { rememberedUnlessFailed } from "#base";
import type { ListedFile } from "#plan";
import { mapConcurrently } from "../concurrency.ts";
import type { Entry, FileSystem } from "../file-system.ts";
import { childOf, parentOf, rootOf } from "../paths.ts";
import { download } from "../stores/download.ts";
import { COMMIT_PATIENCE_MS, UPLOAD_PART_BYTES, UPLOADS_IN_FLIGHT } from "../stores/limits.ts";
import { remoteInput, streamedOutput } from "../streams.ts";
import { s3Error, statusOf } from "./errors.ts";

/** One request copies at most 5 GB. */
const COPY_PART_BYTES = 2 ** 30;

/** The empty objects with which EMR and Glue mark a folder. Consoles use the folder's own name, or add a slash. */
const FOLDER_MARKER = /_\$folder\$$/;

/** What stores answer to a request that they do not have. */
const UNSUPPORTED = [400, 405, 501];

const NOT_IMPLEMENTED = 501;

/** What a conditional write is answered if the key is there, or another write of it is under way. */
const TAKEN = [412, 409];

const RACING_TRIALS = 4;

function address(path: string): { Bucket: string; Key: string } {
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/?(.*)$/s.exec(path)!;
  return { Bucket, Key };
}

function under(folder: string): { Bucket: string; Prefix: string } {
  const { Bucket, Key } = address(folder);
  return { Bucket, Prefix: Key && `${Key}/` };
}

async function getRange(client: s3.S3Client, file: ListedFile, start: number, end: number): Promise<Readable> {
  const request = { ...address(file.path), Range: `bytes=${start}-${end - 1}`, IfMatch: file.version || undefined };
  return (await client.send(new s3.GetObjectCommand(request))).Body as Readable;
}

async function head(client: s3.S3Client, path: string): Promise<s3.HeadObjectOutput | undefined> {
  if (address(path).Key === "") return undefined;
  return client.send(new s3.HeadObjectCommand(address(path))).catch(error => {
    if (statusOf(error) !== 404) throw error;
    return undefined;
  });
}

async function holdsObjects(client: s3.S3Client, folder: string): Promise<boolean> {
  // A page may be empty though more follow, as where many versions were deleted.
  for (let pageSize = 1, startingToken: string | undefined; ; pageSize = 1000) {
    const page = await client.send(
      new s3.ListObjectsV2Command({ ...under(folder), MaxKeys: pageSize, ContinuationToken: startingToken }),
    );
    startingToken = page.NextContinuationToken;
    if (page.Contents?.length || !startingToken) return Boolean(page.Contents?.length || page.IsTruncated);
  }
}

async function stat(client: s3.S3Client, path: string): Promise<Entry | undefined> {
  let denial: unknown;
  const object = await head(client, path).catch(error => {
    // The answer to HEAD has no body to say why, and a policy may allow only what is under the path.
    if (statusOf(error) !== 403) throw error;
    denial = error;
  });
  if (object) {
    const size = object.ContentLength!;
    // An empty object may only mark a folder. One who may not list has no folder to read.
    const isMarker =
      size === 0 && (await holdsObjects(client, path).catch(error => statusOf(error) !== 403 && Promise.reject(error)));
    return isMarker
      ? { kind: "folder", path }
      : { kind: "file", path, size, version: object.ETag!, modifiedMs: object.LastModified?.getTime() };
  }
  if ((await holdsObjects(client, path)) || address(path).Key === "") return { kind: "folder", path };
  if (denial) throw denial;
  return undefined;
}

/** Equal contents have equal ETags, and times are in whole seconds, so `writeNew` adds a stamp of its own. */
async function stamp(client: s3.S3Client, path: string): Promise<string | undefined> {
  const object = await head(client, path).catch(async error => {
    // Where a policy allows listing by prefix alone, HEAD is denied for what is not there.
    if (statusOf(error) !== 403) throw error;
    const { Bucket, Key } = address(path);
    const { Contents } = await client
      .send(new s3.ListObjectsV2Command({ Bucket, Prefix: Key, MaxKeys: 1 }))
      .catch(() => ({ Contents: [] }));
    if (Contents?.[0]?.Key === Key) throw error;
    return undefined;
  });
  return object && `${object.ETag}:${object.LastModified?.getTime()}:${object.Metadata?.stamp}`;
}

/** With no delimiter, every object below the folder. */
async function listObjects(client: s3.S3Client, folder: string, Delimiter?: string): Promise<Entry[]> {
  const { Bucket, Prefix } = under(folder);
  const entries: Entry[] = [];
  for await (const page of s3.paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter })) {
    for (const { Key, Size, ETag, LastModified } of page.Contents ?? []) {
      if (Delimiter && (Key === Prefix || (Size === 0 && FOLDER_MARKER.test(Key!)))) continue;
      entries.push({
        kind: "file",
        path: `s3://${Bucket}/${Key}`,
        size: Size!,
        version: ETag!,
        modifiedMs: LastModified?.getTime(),
      });
    }
    for (const common of page.CommonPrefixes ?? []) {
      entries.push({ kind: "folder", path: `s3://${Bucket}/${common.Prefix!.slice(0, -1)}` });
    }
  }
  const folders = new Set(entries.flatMap(({ kind, path }) => (kind === "folder" ? path : [])));
  return entries.filter(entry => entry.kind === "folder" || entry.size > 0 || !folders.has(entry.path));
}

async function writeNew(client: s3.S3Client, path: string, Body: string): Promise<boolean> {
  // Without a length, the SDK prints a warning for an empty body.
  const object = { ...address(path), Body, ContentLength: Buffer.byteLength(Body), Metadata: { stamp: randomUUID() } };
  try {
    await client.send(new s3.PutObjectCommand({ ...object, IfNoneMatch: "*" }));
  } catch (error) {
    // A write whose answer was lost is sent again, and then meets itself.
    if (TAKEN.includes(statusOf(error) ?? 0))
      return (await head(client, path))?.Metadata?.stamp === object.Metadata.stamp;
    if (statusOf(error) !== NOT_IMPLEMENTED) throw error;
    // This store has no conditional write, so two commits in the same moment are not kept apart.
    if (await stat(client, path)) return false;
    await client.send(new s3.PutObjectCommand(object));
  }
  return true;
}

/** Some stores take a condition and ignore it, or check it before they write, so only a race shows that it holds. */
async function hasConditionalWrite(client: s3.S3Client, folder: string): Promise<boolean> {
  const path = childOf(folder, `_hibana-trial-${randomUUID()}`);
  const trial = { ...address(path), Body: "trial", IfNoneMatch: "*" };
  const tries = await Promise.allSettled(
    Array.from({ length: RACING_TRIALS }, () => client.send(new s3.PutObjectCommand(trial))),
  );
  const errors = tries.flatMap(each => (each.status === "rejected" ? [each.reason] : []));
  if (errors.some(error => statusOf(error) === NOT_IMPLEMENTED)) return false;
  // A writer of a log may have no right to delete.
  await client.send(new s3.DeleteObjectCommand(address(path))).catch(() => {});
  const fault = errors.find(error => !TAKEN.includes(statusOf(error) ?? 0));
  if (fault) throw fault;
  return tries.length - errors.length <= 1;
}

export async function copyObject(client: s3.S3Client, from: string, to: string, partBytes: number): Promise<void> {
  const CopySource = from.slice("s3://".length).split("/").map(encodeURIComponent).join("/");
  const { ContentLength: size = 0, ETag } = await client.send(new s3.HeadObjectCommand(address(from)));
  const copyWhole = async (): Promise<void> =>
    void (await client.send(new s3.CopyObjectCommand({ ...address(to), CopySource })));
  // Swift lists a plain copy of a multipart object under one ETag and serves it under another, as if it had changed.
  if (size <= partBytes && !ETag?.includes("-")) return copyWhole();
  const { UploadId } = await client.send(new s3.CreateMultipartUploadCommand(address(to)));
  const upload = { ...address(to), UploadId };
  try {
    const numbers = Array.from({ length: Math.ceil(size / partBytes) }, (_, index) => index + 1);
    const Parts = await mapConcurrently(numbers, async PartNumber => {
      const CopySourceRange = `bytes=${(PartNumber - 1) * partBytes}-${Math.min(PartNumber * partBytes, size) - 1}`;
      const part = await client.send(
        new s3.UploadPartCopyCommand({ ...upload, PartNumber, CopySource, CopySourceRange }),
      );
      return { PartNumber, ETag: part.CopyPartResult!.ETag };
    });
    await client.send(new s3.CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  } catch (error) {
    await client.send(new s3.AbortMultipartUploadCommand(upload)).catch(() => {});
    // Google's store copies no parts, but copies an object of any size.
    if (!UNSUPPORTED.includes(statusOf(error) ?? 0)) throw error;
    await copyWhole();
  }
}

/** The parts of a killed task's upload are not listed as objects, but are paid for. */
async function abortUploads(client: s3.S3Client, folder: string): Promise<void> {
  const { Bucket, Prefix } = under(folder);
  for (let from = {}, isTruncated = true; isTruncated; ) {
    const page = await client.send(new s3.ListMultipartUploadsCommand({ Bucket, Prefix, ...from }));
    await mapConcurrently(page.Uploads ?? [], ({ Key, UploadId }) =>
      client.send(new s3.AbortMultipartUploadCommand({ Bucket, Key, UploadId })),
    );
    from = { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker };
    isTruncated = Boolean(page.IsTruncated && page.NextKeyMarker);
  }
}

async function remove(
  client: s3.S3Client,
  { kind, path }: Pick<Entry, "kind" | "path">,
  mayGoOn?: () => Promise<boolean>,
): Promise<void> {
  // Many policies do not allow listing uploads.
  if (kind === "folder") await abortUploads(client, path).catch(() => {});
  // One at a time, since stores disagree on how a request to delete many is signed, and some have none.
  const objects: { path: string }[] = kind === "file" ? [{ path }] : await listObjects(client, path);
  await mapConcurrently(objects, async object => {
    if (kind === "folder" && mayGoOn && !(await mayGoOn())) return;
    await client.send(new s3.DeleteObjectCommand(address(object.path))).catch(error => {
      if (error.name !== "NoSuchKey") throw error;
    });
  });
}

export function s3Files(client: s3.S3Client, endpoint: string | undefined): FileSystem {
  const explaining = <T>(verb: string, path: string, request: Promise<T>): Promise<T> =>
    request.catch(error => Promise.reject(s3Error(error, verb, path, endpoint)));
  const conditionalBuckets = new Map<string, Promise<boolean>>();
  return {
    movesFolders: false,
    commitPatienceMs: COMMIT_PATIENCE_MS,
    open: file =>
      remoteInput(async function* (start, end) {
        try {
          yield* download(start, end, position => getRange(client, file, position, end));
        } catch (error) {
          throw s3Error(error, "read", file.path, endpoint);
        }
      }),
    create: path =>
      streamedOutput(async Body => {
        const { Upload } = await import("@aws-sdk/lib-storage");
        const params = { ...address(path), Body };
        const upload = new Upload({ client, params, partSize: UPLOAD_PART_BYTES, queueSize: UPLOADS_IN_FLIGHT });
        await explaining("write", path, upload.done());
      }),
    stat: path => explaining("look up", path, stat(client, path)),
    stamp: path => explaining("look up", path, stamp(client, path)),
    list: folder => explaining("list", folder, listObjects(client, folder, "/")),
    async writeNew(path, text, otherwise) {
      const tryOut = (): Promise<boolean> => explaining("write", path, hasConditionalWrite(client, parentOf(path)));
      if (otherwise && !(await rememberedUnlessFailed(conditionalBuckets, rootOf(path), tryOut))) return otherwise();
      return explaining("write", path, writeNew(client, path, text));
    },
    move: (from, to) => explaining("write", to, copyObject(client, from, to, COPY_PART_BYTES)),
    remove: (entry, mayGoOn) => explaining("remove", entry.path, remove(client, entry, mayGoOn)),
    async makeFolder() {},
    async flush() {},
  };
}
