import { HibanaError } from "#base";
import { changedError, errorCode } from "../errors.ts";

export const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;

const CREDENTIALS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";

const MAY_QUOTE_SECRETS = /authoriz|credential|signature|token|access.?key/i;

function cureOf(error: Error): string | undefined {
  if (error.name === "NoSuchBucket") return "the bucket does not exist. Create it, or check its name and the endpoint";
  if (error.name === "CredentialsProviderError") {
    return `no credentials were found. Set ${CREDENTIALS}; for a public bucket, set hibana.s3.anonymous to true`;
  }
  if (["InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"].includes(error.name)) {
    return `the store refuses the credentials (${error.name}). Check ${CREDENTIALS}`;
  }
  if (statusOf(error) === 403)
    return `access is denied. Check ${CREDENTIALS}, and what the bucket's policy lets them do`;
  return undefined;
}

/** The SDK's error is never kept as the cause: a store's answer can quote the key and the signed request. */
export function s3Error(error: unknown, verb: string, path: string, endpoint: string | undefined): Error {
  if (error instanceof HibanaError) return error;
  const { name, message } = error as Error;
  if (verb === "read" && (statusOf(error) === 412 || name === "NoSuchKey")) return changedError(path);
  const cure = cureOf(error as Error);
  if (cure) return new HibanaError(`Cannot ${verb} ${path}: ${cure}.`);
  // These may pass, so a task that meets one is tried again.
  const store = endpoint ? URL.parse(endpoint)?.host : "AWS";
  const status = statusOf(error);
  const reason = status ? `answers ${status} ${name}` : `cannot be reached (${errorCode(error) ?? message})`;
  const explains = status && message && !/^Unknown/.test(message) && !MAY_QUOTE_SECRETS.test(`${name} ${message}`);
  const advice = explains ? `It says: ${message.slice(0, 300)}` : "Check the endpoint and the region.";
  return new Error(`Cannot ${verb} ${path}: the store at ${store} ${reason}. ${advice}`);
}
