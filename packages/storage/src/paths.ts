import nodePath from "node:path";

export const isS3 = (path: string): boolean => path.startsWith("s3://");

export const isWindowsPath = (path: string): boolean => nodePath.sep === "\\" && !/^s3[an]?:\/\//i.test(path);

export const withSlashes = (path: string): string => (isWindowsPath(path) ? path.replaceAll("\\", "/") : path);

export const baseName = (path: string): string => path.slice(withSlashes(path).lastIndexOf("/") + 1);

export const parentOf = (path: string): string =>
  isS3(path) ? path.slice(0, path.lastIndexOf("/")) : nodePath.dirname(path);

export const childOf = (folder: string, name: string): string =>
  (withSlashes(folder).endsWith("/") ? folder : `${folder}/`) + name;

/** The names that lead from `folder` down to `path`, if that is the folder or lies within it. */
export function stepsBetween(folder: string, path: string): string[] | undefined {
  if (isS3(folder) || isS3(path)) {
    return `${path}/`.startsWith(`${folder}/`) ? path.slice(folder.length).split("/").slice(1) : undefined;
  }
  const relative = nodePath.relative(folder, path);
  const steps = relative.split(nodePath.sep).filter(Boolean);
  return steps[0] === ".." || nodePath.isAbsolute(relative) ? undefined : steps;
}
