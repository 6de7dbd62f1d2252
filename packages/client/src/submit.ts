import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { HibanaError } from "#base";
import { CONNECTION_SETTINGS, concernsStorage, existingFile, passedVariables, resolveSession } from "#settings";
import type { Abortable } from "./application.ts";
import type { MasterConnection } from "./connection.ts";
import { Mirror } from "./mirror.ts";

export interface SubmitOptions extends Abortable {
  /** The program: TypeScript, ESM or CommonJS. It is uploaded with the modules and packages that it imports. */
  file: string;
  args?: string[];
  /** By default, the file's name. */
  name?: string;
  /** Files and folders to upload too. They keep their relative paths, and `SparkFiles` also finds each file. */
  files?: string[];
  /** Variables for the driver and its tasks: names and values, or the names of this process's own. */
  env?: Record<string, string> | string[];
  /** Packages that executors have installed themselves. */
  external?: string[];
  /** Settings, as for `--conf`. */
  conf?: Record<string, string | number | boolean>;
  /** The application's id. If the master remembers one with this id, nothing new is started. By default, random. */
  id?: string;
}

const isUrl = (file: string): boolean => /^\w+:\/\//.test(file);

/** How this client reaches the master is nothing to the driver, and includes the token. How to reach storage is. */
const isForDriver = (key: string): boolean => !Object.hasOwn(CONNECTION_SETTINGS, key) || concernsStorage(key);

/** The application's settings, checked here so that a mistake shows before anything is uploaded. */
function settingsOf({ file, name, files, external, env = {}, conf }: SubmitOptions): ReturnType<typeof resolveSession> {
  const given = {
    "spark.app.name": path.basename(file),
    ...conf,
    ...passedVariables(env),
    ...(name && { "spark.app.name": name }),
    ...(files && { "spark.files": files }),
    ...(external && { "hibana.external": external }),
  };
  const forDriver = Object.entries(given).filter(([key]) => isForDriver(key));
  return resolveSession(Object.fromEntries(forDriver), {});
}

/** For callers without types. */
function checkShapes(options: SubmitOptions): void {
  if (typeof options?.file !== "string") throw new HibanaError('submit takes options, such as { file: "job.ts" }.');
  for (const name of ["args", "files", "external"] as const) {
    if (!Array.isArray(options[name] ?? [])) throw new HibanaError(`The ${name} of submit must be an array.`);
  }
}

/** The folders of the submissions under way. They share one listener, since Node warns of more than ten. */
const scratches = new Set<string>();

function removeScratch(scratch: string): void {
  fs.rmSync(scratch, { recursive: true, force: true });
  scratches.delete(scratch);
}

process.on("exit", () => scratches.forEach(removeScratch));

/** Packs and uploads an application, and returns its id. */
export async function submit(options: SubmitOptions, connection: MasterConnection): Promise<string> {
  checkShapes(options);
  const { id = `app-${randomBytes(6).toString("hex")}`, args = [], signal } = options;
  signal?.throwIfAborted();
  const entry = existingFile(options.file);
  const { name, settings, conf } = settingsOf(options);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-submit-"));
  scratches.add(scratch);
  try {
    const mirror = new Mirror(path.join(scratch, "files"), settings["hibana.external"]);
    await mirror.addProgram(entry);
    const files = settings["spark.files"].map(file => (isUrl(file) ? file : path.relative("", file) || "."));
    for (const file of files) if (!isUrl(file)) await mirror.addData(file);

    const added = files.filter(file => isUrl(file) || fs.statSync(file).isFile());
    const archive = path.join(scratch, "files.tar");
    await mirror.pack(archive);
    const submission = {
      id,
      name,
      entry: Mirror.nameOf(entry),
      directory: Mirror.nameOf(process.cwd()),
      args: args.map(String),
      conf: files.length > 0 ? { ...conf, "spark.files": added.join(",") } : conf,
      archiveBytes: fs.statSync(archive).size,
    };
    await connection.submit(submission, archive, signal);
    return id;
  } finally {
    removeScratch(scratch);
  }
}
