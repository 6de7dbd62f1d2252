import fs from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import { fileStamp } from "#base";

/** Lists the folder's files and links, with one checksum of them all. */
const MANIFEST = "manifest.json";

export type FolderEntry = { file: string } & ({ bytes: Uint8Array; executable: boolean } | { linkTo: string });

interface Manifest {
  files: string[];
  links: string[];
  checksum: number;
}

const addTo = (checksum: number, file: string, bytes: Uint8Array): number =>
  crc32(`${file} ${bytes.length > 0 ? crc32(bytes) : 0}`, checksum);

function write(folder: string, entries: FolderEntry[]): void {
  const manifest: Manifest = { files: [], links: [], checksum: 0 };
  const made = new Set<string>();
  for (const entry of entries) {
    const file = path.join(folder, entry.file);
    const parent = path.dirname(file);
    if (!made.has(parent)) fs.mkdirSync(parent, { recursive: true });
    made.add(parent);
    if ("linkTo" in entry) {
      fs.symlinkSync(entry.linkTo, file, "junction");
      manifest.links.push(entry.file);
    } else {
      fs.writeFileSync(file, entry.bytes, { mode: entry.executable ? 0o755 : 0o644 });
      manifest.files.push(entry.file);
      manifest.checksum = addTo(manifest.checksum, entry.file, entry.bytes);
    }
  }
  fs.writeFileSync(path.join(folder, MANIFEST), JSON.stringify(manifest));
}

/** A package's files on an executor, which slots and applications share. Each slot verifies them before it uses them. */
export class PackageFolder {
  readonly #home: string;
  #paths: string[] = [];
  #stamps: string[] = [];

  /** `entries` is called if the folder is missing or damaged. */
  constructor(home: string, entries: () => FolderEntry[]) {
    this.#home = home;
    // The executor prunes the packages that have gone unused the longest.
    if (this.#verify()) fs.utimesSync(home, new Date(), new Date());
    else this.#unpack(entries());
  }

  /** Whether a file has been written to or deleted since it was verified. It reads none. */
  get hasChanged(): boolean {
    return this.#paths.some((file, index) => fileStamp(path.join(this.#home, file)) !== this.#stamps[index]);
  }

  #takeStamps({ files, links }: Manifest): void {
    this.#paths = [...files, ...links];
    this.#stamps = this.#paths.map(file => fileStamp(path.join(this.#home, file)));
  }

  #verify(): boolean {
    const at = (file: string): string => path.join(this.#home, file);
    try {
      const manifest: Manifest = JSON.parse(fs.readFileSync(at(MANIFEST), "utf8"));
      this.#takeStamps(manifest);
      for (const link of manifest.links) fs.readlinkSync(at(link));
      return manifest.files.reduce((sum, file) => addTo(sum, file, fs.readFileSync(at(file))), 0) === manifest.checksum;
    } catch {
      return false;
    }
  }

  #unpack(entries: FolderEntry[]): void {
    const staging = fs.mkdtempSync(`${this.#home}.`);
    const damaged = `${staging}.damaged`;
    try {
      write(staging, entries);
      // Another slot may have been quicker, here or below.
      if (this.#verify()) return;
      if (fs.existsSync(this.#home)) fs.renameSync(this.#home, damaged);
      fs.renameSync(staging, this.#home);
      if (!this.#verify()) throw new Error(`The files of ${this.#home} changed as they were written.`);
    } catch (error) {
      if (!this.#verify()) throw error;
    } finally {
      for (const folder of [staging, damaged]) fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}
