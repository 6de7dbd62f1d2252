import path from "node:path";
import { fileURLToPath } from "node:url";
import { HibanaError } from "#base";

/** Turns a path as the user wrote it into an absolute one, or an `s3://bucket/key` with no slash at its end. */
export function locate(given: string, workingFolder: string): string {
  if (given === "" || given.includes("\0")) throw new HibanaError(`${JSON.stringify(given)} is not a path.`);
  if (/^file:\//i.test(given)) {
    // In a URL that names files, "?" is a wildcard and "#" a part of a name.
    const url = given.replace(/[?#\\]|%(?![0-9a-f]{2})/gi, encodeURIComponent);
    try {
      return path.resolve(fileURLToPath(url));
    } catch {
      throw new HibanaError(`${given} is not a file URL of this machine. Write it as file:///absolute/path.`);
    }
  }
  // Each of these would quietly become a local folder with an odd name.
  if (/^~(\/|$)/.test(given)) {
    throw new HibanaError(`Only a shell expands the ~ in ${given}. Begin the path with os.homedir().`);
  }
  if (/^s3[an]?:\/(?!\/)/i.test(given)) {
    throw new HibanaError(
      "An S3 URL needs two slashes, as in s3://bucket/path. Do not build it with path.join, which drops one.",
    );
  }
  const [, scheme, rest] = /^([a-z][a-z0-9+.-]+):\/\/(.*)$/is.exec(given) ?? [];
  if (scheme === undefined) return path.resolve(workingFolder, given);
  if (!/^s3[an]?$/i.test(scheme)) {
    throw new HibanaError(
      `The scheme ${scheme}:// is not supported. Use a plain path, file://, s3:// or s3a://. ` +
        "For GCS, R2 or MinIO, use s3:// and set spark.hadoop.fs.s3a.endpoint.",
    );
  }
  // The URL is not quoted, since what stands before the @ is a secret.
  if (/^[^/]*@|^[^/:]*:.*@/.test(rest)) {
    throw new HibanaError("An S3 URL cannot hold credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  }
  if (!/^[\w.-]+(\/|$)/.test(rest)) throw new HibanaError(`${given} names no bucket. Write it as s3://bucket/path.`);
  return `s3://${rest.replace(/\/+$/, "")}`;
}
