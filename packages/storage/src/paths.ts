import nodePath from "node:path";

/** One letter before a colon is a drive of Windows. */
const ROOT = /^[a-z][a-z0-9+.-]+:\/\/[^/]*/i;

/** Whether a path that `locate` gave is a URL, and so not on the driver's disk. */
export const isRemote = (path: string): boolean => ROOT.test(path);

/** The scheme and the authority of a URL, as in `s3://bucket`. */
export const rootOf = (url: string): string => ROOT.exec(url)![0];

export const schemeOf = (url: string): string => url.slice(0, url.indexOf(":"));

/** What follows the root and its slash. */
export const keyOf = (url: string): string => url.slice(rootOf(url).length + 1);

/** For the URL of a web server, whose query may be a secret. */
export const withoutQuery = (url: string): string => url.replace(/[?#].*/s, "");

export const isWindowsPath = (path: string): boolean =>
  nodePath.sep === "\\" && (!isRemote(path) || /^file:/i.test(path));

export const withSlashes = (path: string): string => (isWindowsPath(path) ? path.replaceAll("\\", "/") : path);

export const baseName = (path: string): string => path.slice(withSlashes(path).lastIndexOf("/") + 1);

/** A root is its own parent. */
export function parentOf(path: string): string {
  if (!isRemote(path)) return nodePath.dirname(path);
  return path === rootOf(path) ? path : path.slice(0, path.lastIndexOf("/"));
}

export const childOf = (folder: string, name: string): string =>
  (withSlashes(folder).endsWith("/") ? folder : `${folder}/`) + name;

/** The names that lead from `folder` down to `path`, if that is the folder or lies within it. */
export function stepsBetween(folder: string, path: string): string[] | undefined {
  if (isRemote(folder) || isRemote(path)) {
    return `${path}/`.startsWith(`${folder}/`) ? path.slice(folder.length).split("/").slice(1) : undefined;
  }
  const relative = nodePath.relative(folder, path);
  const steps = relative.split(nodePath.sep).filter(Boolean);
  return steps[0] === ".." || nodePath.isAbsolute(relative) ? undefined : steps;
}
