// Finds the files that a path names, by Hadoop's rules for comma lists, globs, folders and hidden files.
import { HibanaError } from "#base";
import { type ListedFile, UNPACKED_ROOT_VARIABLE } from "#plan";
import { statCommitted } from "./commit/recovery.ts";
import { listWhole, type Survey } from "./commit/survey.ts";
import { isWorkFolder } from "./commit/work-folder.ts";
import { mapConcurrently } from "./concurrency.ts";
import type { Entry, FileSystem } from "./file-system.ts";
import { expandBraces, GLOB_CHARACTERS, isHidden, nameMatcher, splitList } from "./globs.ts";
import { locate } from "./locate.ts";
import { isPartitionFolder } from "./partition-folders.ts";
import { baseName, childOf, stepsBetween, withoutQuery, withSlashes } from "./paths.ts";
import { isLiteralUrl } from "./stores/schemes.ts";

export interface ListOptions {
  /** Which folders within a named folder are read. Any other is an error, so that no data is passed over. */
  subfolders: "none" | "partitions" | "all";
  /** What relative paths start from. */
  workingFolder: string;
  /** The folder below which `column=value` folders count, in place of the path that was named. */
  basePath?: string;
  /** A glob that the name of each file must match. */
  nameFilter?: string;
  fileSystemOf(path: string): Promise<FileSystem>;
}

export interface FoundFile {
  file: ListedFile;
  /** The names of the `column=value` folders between the path that was named, or the base path, and the file. */
  partitionFolders: string[];
}

type Search = ListOptions & { survey: Survey; isWanted(name: string): boolean };

const MAX_FOLDER_DEPTH = 100;

const byPath = (a: Entry, b: Entry): number => (a.path < b.path ? -1 : 1);

async function visibleIn(files: FileSystem, folder: string, { survey }: Search): Promise<Entry[]> {
  const entries = await survey.list(files, folder);
  // In an object store, a first save that has not committed makes the folder appear. It must not pass for no records.
  if (entries.length > 0 && !files.movesFolders && entries.every(entry => isWorkFolder(entry.path))) {
    throw new HibanaError(
      `${folder} does not exist yet: a save to it is running, or was killed. Wait, or save it again.`,
    );
  }
  return entries.filter(entry => !isHidden(baseName(entry.path))).sort(byPath);
}

async function matchSegment(files: FileSystem, folder: string, segment: string, search: Search): Promise<Entry[]> {
  if (!GLOB_CHARACTERS.test(segment)) {
    await search.survey.watch(files, folder);
    const entry = await statCommitted(files, childOf(folder, segment));
    return entry ? [entry] : [];
  }
  const matches = await nameMatcher(segment);
  const entries = isHidden(segment)
    ? (await search.survey.list(files, folder)).sort(byPath)
    : await visibleIn(files, folder, search);
  return entries.filter(entry => matches(baseName(entry.path)));
}

async function matchGlob(glob: string, search: Search): Promise<Entry[]> {
  // The fixed part is resolved on its own, since the working folder may have glob characters in its name.
  const first = glob.search(GLOB_CHARACTERS);
  const cut = glob.lastIndexOf("/", first < 0 ? undefined : first) + 1;
  const base = locate(glob.slice(0, cut) || ".", search.workingFolder);
  const files = await search.fileSystemOf(base);
  await search.survey.watch(files, base);
  let entries: Entry[] = [{ kind: "folder", path: base }];
  for (const segment of glob.slice(cut).split("/").filter(Boolean)) {
    const folders = entries.filter(entry => entry.kind === "folder");
    entries = (await mapConcurrently(folders, folder => matchSegment(files, folder.path, segment, search))).flat();
  }
  return entries;
}

function cureForAbsent(path: string): string {
  const uploads = process.env[UNPACKED_ROOT_VARIABLE];
  return uploads && path.startsWith(uploads)
    ? "This driver runs on the cluster, and has only the files that were uploaded. Name it with --files (in the SDK, files)."
    : "Check its spelling.";
}

async function fileAt(url: string, search: Search): Promise<Entry> {
  const entry = await (await search.fileSystemOf(url)).stat(url);
  if (entry) return entry;
  throw new HibanaError(`The input ${withoutQuery(url)} does not exist. Name each file of a web server, with no glob.`);
}

/** A path that exists just as it is written is taken so, whatever characters it has. */
async function matchPath(given: string, search: Search): Promise<Entry[]> {
  const path = locate(given, search.workingFolder);
  if (isLiteralUrl(path)) return [await fileAt(path, search)];
  // On Windows a backslash parts folders, and escapes nothing.
  const pattern = withSlashes(given);
  const items = splitList(pattern);
  const isPattern = items.length > 1 || GLOB_CHARACTERS.test(pattern);
  const files = await search.fileSystemOf(path);
  const literal = await statCommitted(files, path).catch(error => {
    if (!isPattern) throw error;
  });
  if (literal ? literal.kind === "folder" : !isPattern) await search.survey.watch(files, path);
  if (literal) return [literal];
  if (items.length > 1) return (await mapConcurrently(items, item => matchPath(item, search))).flat();
  if (!isPattern)
    throw Object.assign(new HibanaError(`The input path ${path} does not exist. ${cureForAbsent(path)}`), {
      code: "PATH_NOT_FOUND",
    });
  if (given.includes("**")) {
    throw new HibanaError(
      `${given} has "**", which is not supported. Name the folder, with { recursiveFileLookup: true }.`,
    );
  }
  const matches = (await mapConcurrently(await expandBraces(pattern), glob => matchGlob(glob, search))).flat();
  if (matches.length === 0) throw new HibanaError(`The input pattern ${path} matches no file. ${cureForAbsent(path)}`);
  return [...new Map(matches.map(entry => [entry.path, entry])).values()];
}

async function filesUnder(entry: Entry, folders: string[], search: Search): Promise<FoundFile[]> {
  if (entry.kind === "file") {
    const { kind: _, ...file } = entry;
    if (!search.isWanted(baseName(file.path))) return [];
    if (Number.isNaN(file.size)) {
      throw new HibanaError(
        `${file.path} is a pipe, a device or a broken link. Save its contents to a file, and read that.`,
      );
    }
    return [{ file, partitionFolders: search.subfolders === "partitions" ? folders : [] }];
  }
  if (folders.length > MAX_FOLDER_DEPTH)
    throw new HibanaError(`${entry.path} is nested too deeply. Do its links loop?`);
  const children = await visibleIn(await search.fileSystemOf(entry.path), entry.path, search);
  const found = await mapConcurrently(children, async child => {
    if (child.kind === "file") return filesUnder(child, folders, search);
    const name = baseName(child.path);
    if (search.subfolders === "all" || (search.subfolders === "partitions" && isPartitionFolder(name))) {
      return filesUnder(child, [...folders, name], search);
    }
    throw new HibanaError(
      `${entry.path} holds the folder ${name}. Read folders within it too with { recursiveFileLookup: true }, ` +
        `or name the files with a glob, such as ${childOf(child.path, "*")}.`,
    );
  });
  return found.flat();
}

function foldersAbove({ kind, path }: Entry, { basePath, workingFolder }: ListOptions): string[] {
  if (basePath === undefined) return [];
  const base = locate(basePath, workingFolder);
  const steps = stepsBetween(base, path);
  if (!steps) throw new HibanaError(`${path} is not within the basePath ${base}. Give the folder of the whole table.`);
  return (kind === "file" ? steps.slice(0, -1) : steps).filter(isPartitionFolder);
}

/** In the order in which the paths were given, and by name within each. */
export async function listInput(paths: readonly string[], options: ListOptions): Promise<FoundFile[]> {
  const filters = options.nameFilter && (await Promise.all((await expandBraces(options.nameFilter)).map(nameMatcher)));
  const isWanted = (name: string): boolean => !filters || filters.some(matches => matches(name));
  return listWhole(paths.join(", "), async survey => {
    const search = { ...options, survey, isWanted };
    const entries = (await mapConcurrently(paths, path => matchPath(path, search))).flat();
    return (await mapConcurrently(entries, entry => filesUnder(entry, foldersAbove(entry, options), search))).flat();
  });
}
