export type Codec = "gzip" | "zstd" | "bzip2" | "deflate";

const CODECS: Record<string, Codec> = {
  gz: "gzip",
  gzip: "gzip",
  zst: "zstd",
  zstd: "zstd",
  bz2: "bzip2",
  deflate: "deflate",
};

/** The compression that a file's extension names. */
export function codecOf(path: string): Codec | undefined {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  return Object.hasOwn(CODECS, extension) ? CODECS[extension] : undefined;
}
