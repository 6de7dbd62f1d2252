import path from "node:path";
import { fileURLToPath } from "node:url";
import { HibanaError } from "#base";
import { SCHEMES } from "./stores/schemes.ts";

/** Turns a path as the user wrote it into an absolute one, or a URL with no slash at its end. */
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
  const [, name, slashes, rest] = /^([a-z][a-z0-9+.-]+):(\/\/?)(.*)$/is.exec(given) ?? [];
  const scheme = name?.toLowerCase();
  if (slashes === "//") return locateUrl(scheme, rest);
  if (!SCHEMES.has(scheme)) return path.resolve(workingFolder, given);
  throw new HibanaError(
    `A URL needs two slashes, as in ${scheme}://${SCHEMES.get(scheme)!.example}. Do not build it with path.join, which drops one.`,
  );
}

function locateUrl(scheme: string, rest: string): string {
  const known = SCHEMES.get(scheme);
  const [authority] = rest.split("/", 1);
  if (!known?.authority.pattern.test(authority)) {
    // The URL is not quoted, since what stands before the @ is a secret.
    if (/^[^/]*@|^[^/:]*:(?!\d+\/).*@/.test(rest)) {
      const cure = known ? `Write it as ${scheme}://${known.example}. ${known.signIn}` : "Give them to its file system";
      throw new HibanaError(`A URL of ${scheme}:// cannot hold credentials. ${cure}.`);
    }
    if (known || authority === "") {
      const [missing, example] = known ? [known.authority.name, known.example] : ["host or bucket", "name/path"];
      throw new HibanaError(`${scheme}://${rest} names no ${missing}. Write it as ${scheme}://${example}.`);
    }
  }
  if (known?.isLiteral) return `${scheme}://${rest}`;
  // Only S3 takes these as names. Elsewhere they would lead out of the folder that a save has checked.
  if ((known?.sameAs ?? scheme) !== "s3" && /\/\.\.?(\/|$)/.test(rest)) {
    throw new HibanaError(`${scheme}://${rest} has "." or ".." for a name. Write the path without it.`);
  }
  return `${known?.sameAs ?? scheme}://${rest.replace(/\/+$/, "")}`;
}
