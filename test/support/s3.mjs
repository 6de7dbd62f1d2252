// A real S3-compatible server on loopback, with one empty bucket. It needs Debian's python3-swift.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as s3 from "@aws-sdk/client-s3";
import { TestProcess } from "./processes.mjs";

export async function startS3(bucket) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-s3-"));
  const [accessKey, secretKey] = ["test:writer", "a-secret-that-no-log-shows"];
  const script = path.join(import.meta.dirname, "s3-server.py");
  const server = new TestProcess(["/usr/bin/python3", script, folder, accessKey, secretKey]);
  const [endpoint] = await server.printed(/^http:\S+(?=\n)/m);
  const client = new s3.S3Client({
    endpoint,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: { accessKeyId: accessKey, secretAccessKey: secretKey },
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
  await client.send(new s3.CreateBucketCommand({ Bucket: bucket })).catch(cause => {
    throw new Error(`The server made no bucket:\n${server.stderr}`, { cause });
  });
  return {
    endpoint,
    accessKey,
    secretKey,
    client,
    put: (Key, Body) =>
      client.send(new s3.PutObjectCommand({ Bucket: bucket, Key, Body, ContentLength: Buffer.byteLength(Body) })),
    /** The names below a prefix, without it. */
    async keys(Prefix) {
      const keys = [];
      for await (const page of s3.paginateListObjectsV2({ client }, { Bucket: bucket, Prefix })) {
        keys.push(...(page.Contents ?? []).map(({ Key }) => Key.slice(Prefix.length)));
      }
      return keys;
    },
    async stop() {
      client.destroy();
      await server.kill();
      fs.rmSync(folder, { recursive: true });
    },
  };
}
