// Finds the files that a path names, by Hadoop's rules for comma lists, globs, folders and hidden files.
import { HibanaError } from "#base";
import { type ListedFile, UNPACKED_ROOT_VARIABLE } from "#plan";
import { listCommitted, statCommitted } from "./commit/recovery.ts";
import { isWorkFolder } from "./commit/work-folder.ts";
import { mapConcurrently } from "./concurrency.ts";
import type { Entry, FileSystem } from "./file-system.ts";
import { locate } from "./locate.ts";
import { baseName, childOf } from "./paths.ts";

export interface ListOptions {
  /** Which folders within a named folder are read. Any other is an error, so that no data is passed over. */
  subfolders: "none" | "partitions" | "all";
  /** What relative paths start from. */
  workingFolder: string;
  fileSystemOf(path: string): Promise<FileSystem>;
}

export interface FoundFile {
  file: ListedFile;
  /** The names of the `column=value` folders between the path that was named and the file. */
  partitionFolders: string[];
}

const GLOB_CHARACTERS = /[*?[{\\]/;
const MAX_FOLDER_DEPTH = 100;

const isHidden = (name: string): boolean => name.startsWith(".") || (name.startsWith("_") && !name.includes("="));

const byPath = (a: Entry, b: Entry): number => (a.path < b.path ? -1 : 1);

async function visibleIn(files: FileSystem, folder: string): Promise<Entry[]> {
  const entries = await listCommitted(files, folder);
  // In an object store, a first save that has not committed makes the folder appear. It must not pass for no records.
  if (entries.length > 0 && !files.movesFolders && entries.every(entry => isWorkFolder(entry.path))) {
    throw new HibanaError(
      `${folder} does not exist yet: a save to it is running, or was killed. Wait, or save it again.`,
    );
  }
  return entries.filter(entry => !isHidden(baseName(entry.path))).sort(byPath);
}

/** Cuts at the commas that are outside braces. */
function splitList(paths: string): string[] {
  const items = [""];
  let depth = 0;
  for (const token of paths.match(/\\,|[\s\S]/g) ?? []) {
    depth += token === "{" ? 1 : token === "}" && depth > 0 ? -1 : 0;
    if (token === "," && depth === 0) items.push("");
    else items[items.length - 1] += token;
  }
  return items;
}

async function matchSegment(files: FileSystem, folder: string, segment: string): Promise<Entry[]> {
  if (!GLOB_CHARACTERS.test(segment)) {
    const entry = await statCommitted(files, childOf(folder, segment));
    return entry ? [entry] : [];
  }
  const { default: picomatch } = await import("picomatch");
  // Parentheses and the like are ordinary characters in Hadoop's globs.
  const pattern = segment.replace(/\\.|[()|+"]/g, token => (token.length === 1 ? `\\${token}` : token));
  const matches = picomatch(pattern, { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true });
  const entries = isHidden(segment)
    ? (await listCommitted(files, folder)).sort(byPath)
    : await visibleIn(files, folder);
  return entries.filter(entry => matches(baseName(entry.path)));
}

async function matchGlob(glob: string, options: ListOptions): Promise<Entry[]> {
  // The fixed part is resolved on its own, since the working folder may have glob characters in its name.
  const first = glob.search(GLOB_CHARACTERS);
  const cut = glob.lastIndexOf("/", first < 0 ? undefined : first) + 1;
  const base = locate(glob.slice(0, cut) || ".", options.workingFolder);
  const files = await options.fileSystemOf(base);
  await statCommitted(files, base);
  let entries: Entry[] = [{ kind: "folder", path: base }];
  for (const segment of glob.slice(cut).split("/").filter(Boolean)) {
    const folders = entries.filter(entry => entry.kind === "folder");
    entries = (await mapConcurrently(folders, folder => matchSegment(files, folder.path, segment))).flat();
  }
  return entries;
}

function cureForAbsent(path: string): string {
  const uploads = process.env[UNPACKED_ROOT_VARIABLE];
  return uploads && path.startsWith(uploads)
    ? "This driver runs on the cluster, and has only the files that were uploaded. Name it with --files (in the SDK, files)."
    : "Check its spelling.";
}

/** A path that exists just as it is written is taken so, whatever characters it has. */
async function matchPath(given: string, options: ListOptions): Promise<Entry[]> {
  const path = locate(given, options.workingFolder);
  const items = splitList(given);
  const isPattern = items.length > 1 || GLOB_CHARACTERS.test(given);
  const literal = await statCommitted(await options.fileSystemOf(path), path).catch(error => {
    if (!isPattern) throw error;
  });
  if (literal) return [literal];
  if (items.length > 1) return (await mapConcurrently(items, item => matchPath(item, options))).flat();
  if (!isPattern) throw new HibanaError(`The input path ${path} does not exist. ${cureForAbsent(path)}`);
  if (given.includes("**")) {
    throw new HibanaError(
      `${given} has "**", which is not supported. Name the folder, with { recursiveFileLookup: true }.`,
    );
  }
  const { default: braces } = await import("braces");
  const globs = braces(given, { expand: true, nodupes: true, keepEscaping: true, keepQuotes: true } as object);
  const matches = (await mapConcurrently(globs, glob => matchGlob(glob, options))).flat();
  if (matches.length === 0) throw new HibanaError(`The input pattern ${path} matches no file. ${cureForAbsent(path)}`);
  return [...new Map(matches.map(entry => [entry.path, entry])).values()];
}

async function filesUnder(entry: Entry, folders: string[], options: ListOptions): Promise<FoundFile[]> {
  if (entry.kind === "file") {
    const { kind: _, ...file } = entry;
    if (Number.isNaN(file.size)) {
      throw new HibanaError(
        `${file.path} is a pipe, a device or a broken link. Save its contents to a file, and read that.`,
      );
    }
    return [{ file, partitionFolders: options.subfolders === "partitions" ? folders : [] }];
  }
  if (folders.length > MAX_FOLDER_DEPTH)
    throw new HibanaError(`${entry.path} is nested too deeply. Do its links loop?`);
  const children = await visibleIn(await options.fileSystemOf(entry.path), entry.path);
  const found = await mapConcurrently(children, async child => {
    if (child.kind === "file") return filesUnder(child, folders, options);
    const name = baseName(child.path);
    if (options.subfolders === "all" || (options.subfolders === "partitions" && /^[^=]+=/.test(name))) {
      return filesUnder(child, [...folders, name], options);
    }
    throw new HibanaError(
      `${entry.path} holds the folder ${name}. Read folders within it too with { recursiveFileLookup: true }, ` +
        `or name the files with a glob, such as ${childOf(entry.path, "*.txt")}.`,
    );
  });
  return found.flat();
}

/** In the order in which the paths were given, and by name within each. */
export async function listInput(paths: readonly string[], options: ListOptions): Promise<FoundFile[]> {
  const entries = (await mapConcurrently(paths, path => matchPath(path, options))).flat();
  return (await mapConcurrently(entries, entry => filesUnder(entry, [], options))).flat();
}
