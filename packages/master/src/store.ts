import fs from "node:fs";
import path from "node:path";
import type { Logger } from "pino";
import { HibanaError } from "#base";
import { type ApplicationSummary, hasEnded } from "#plan";
import type { Submission } from "#protocol";
import { DRIVER_LOG_FILE, readSavedApplication, type SavedApplication, STATE_FILE, STATE_VERSION } from "#ui";
import { claimFolder } from "./folder-claim.ts";

/** Holds unfinished uploads, and marks the folder above it as a master's. No id starts with a dot. */
const INCOMING = ".incoming";
const UPLOAD = "upload";

/** The files of an upload, which may hold secrets. */
export interface UploadFiles {
  submission: string;
  archive: string;
}

const uploadFiles = (folder: string): UploadFiles => ({
  submission: path.join(folder, "submission.json"),
  archive: path.join(folder, "files.tar"),
});

/** What the master keeps across a restart: a folder for each application. Ids must have been checked. */
export class ApplicationStore {
  /** Leaves the folder to the next master. */
  readonly close: () => void = () => {};
  readonly #root: string;
  readonly #incoming: string;

  constructor(workDir: string, log: Logger) {
    this.#root = path.join(workDir, "applications");
    this.#incoming = path.join(this.#root, INCOMING);
    try {
      fs.mkdirSync(this.#root, { recursive: true, mode: 0o700 });
      this.close = claimFolder(workDir, log);
      this.#prepare();
    } catch (error) {
      this.close();
      if (error instanceof HibanaError) throw error;
      const { code, message } = error as NodeJS.ErrnoException;
      throw new HibanaError(
        `Cannot use the work folder ${workDir} (${code ?? message}). Choose another with --work-dir.`,
      );
    }
  }

  /** The master deletes what it does not recognise in its folder, so that must not be one of the user's. */
  #prepare(): void {
    const names = fs.readdirSync(this.#root);
    if (names.length && !names.includes(INCOMING)) throw new Error(`${this.#root} holds files that no master wrote`);
    fs.mkdirSync(this.#incoming, { recursive: true, mode: 0o700 });
    for (const name of fs.readdirSync(this.#incoming)) fs.rmSync(path.join(this.#incoming, name), { recursive: true });
  }

  /** The application's own folder, which is deleted when it is forgotten. */
  folderOf(id: string): string {
    return path.join(this.#root, id);
  }

  load(log: Logger): ApplicationSummary[] {
    const ids = fs.readdirSync(this.#root).filter(name => name !== INCOMING);
    return ids.flatMap(id => {
      const file = path.join(this.folderOf(id), STATE_FILE);
      let saved: SavedApplication;
      try {
        saved = readSavedApplication(this.folderOf(id));
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        // A fault of the disk or of permissions may pass, and must not cost the application its logs.
        if (code && code !== "ENOENT" && code !== "ENOTDIR") {
          throw new HibanaError(`Cannot read ${file} (${code}). Mend that, or remove its folder.`);
        }
        log.warn({ application: id, cause: message }, "forgetting an application with unreadable state");
        this.forget(id);
        return [];
      }
      if (saved.version === STATE_VERSION) return [saved.application];
      throw new HibanaError(
        `${file} has format ${saved.version}, and this hibana reads format ${STATE_VERSION}. ` +
          "Run the version that wrote it, or choose another --work-dir.",
      );
    });
  }

  save(application: ApplicationSummary): void {
    const folder = this.folderOf(application.id);
    const draft = path.join(folder, `${STATE_FILE}.new`);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A driver elsewhere announces itself again, but a submission that a power cut rolled back would run twice.
    const flush = application.deployMode === "cluster";
    fs.writeFileSync(draft, JSON.stringify({ version: STATE_VERSION, application }), { mode: 0o600, flush });
    fs.renameSync(draft, path.join(folder, STATE_FILE));
    if (hasEnded(application)) fs.rmSync(path.join(folder, UPLOAD), { recursive: true, force: true });
  }

  forget(id: string): void {
    fs.rmSync(this.folderOf(id), { recursive: true, force: true });
  }

  /** Stores an upload whole or not at all. It is kept only if `accept`, asked when it is complete, agrees. */
  async receive(submission: Submission, archive: AsyncIterable<Buffer>, accept: () => boolean): Promise<void> {
    const draft = await fs.promises.mkdtemp(path.join(this.#incoming, "upload-"));
    try {
      const files = uploadFiles(draft);
      await fs.promises.writeFile(files.archive, archive, { mode: 0o600, flush: true });
      await fs.promises.writeFile(files.submission, JSON.stringify(submission), { mode: 0o600, flush: true });
      if (!accept()) return;
      fs.mkdirSync(this.folderOf(submission.id), { recursive: true, mode: 0o700 });
      fs.renameSync(draft, path.join(this.folderOf(submission.id), UPLOAD));
    } finally {
      // Not awaited, so that the caller can record the application before anything else happens.
      fs.rmSync(draft, { recursive: true, force: true });
    }
  }

  uploadOf(id: string): UploadFiles {
    return uploadFiles(path.join(this.folderOf(id), UPLOAD));
  }

  logFile(id: string): string {
    return path.join(this.folderOf(id), DRIVER_LOG_FILE);
  }

  logBytes(id: string): number {
    return fs.statSync(this.logFile(id), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Keeps only what follows on from the log's end, since an executor that reconnects may repeat itself. */
  appendLog(id: string, offset: number, data: Buffer): void {
    const known = this.logBytes(id) - offset;
    if (known >= 0) fs.appendFileSync(this.logFile(id), data.subarray(known), { mode: 0o600 });
  }
}
