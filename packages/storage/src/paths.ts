export const isS3 = (path: string): boolean => path.startsWith("s3://");

const lastSeparator = (path: string): number =>
  Math.max(path.lastIndexOf("/"), process.platform === "win32" ? path.lastIndexOf("\\") : -1);

export const baseName = (path: string): string => path.slice(lastSeparator(path) + 1);

export const parentOf = (path: string): string => path.slice(0, lastSeparator(path)) || "/";

export const childOf = (folder: string, name: string): string => (folder.endsWith("/") ? folder : `${folder}/`) + name;
