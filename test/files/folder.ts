import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-files-")));
afterAll(() => fs.rmSync(root, { recursive: true }));

/** A fresh folder with these files in it. */
export function folderOf(files: Record<string, string | Uint8Array> = {}): string {
  const folder = fs.mkdtempSync(`${root}/`);
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(`${folder}/${name}`), { recursive: true });
    fs.writeFileSync(`${folder}/${name}`, contents);
  }
  return folder;
}

export const fileOf = (name: string, contents: string | Uint8Array) => `${folderOf({ [name]: contents })}/${name}`;

export const namesIn = (folder: string) => (fs.readdirSync(folder, { recursive: true }) as string[]).sort();
