import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { HibanaError, PACKAGE_ROOT } from "#base";
import { loadZeromq } from "./zeromq.ts";

export interface Installation {
  name: string;
  /** A Python environment. Without one, the kernel is for every Jupyter of this user. */
  prefix?: string;
  settings: Record<string, string>;
}

function userDataFolder(): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return JUPYTER_DATA_DIR;
  if (process.platform === "darwin") return path.join(os.homedir(), "Library", "Jupyter");
  if (process.platform === "win32" && APPDATA) return path.join(APPDATA, "jupyter");
  return path.join(XDG_DATA_HOME || path.join(os.homedir(), ".local", "share"), "jupyter");
}

/** Tells Jupyter how to start the kernel, and gives the folder that says so. */
export async function installKernel({ name, prefix, settings }: Installation): Promise<string> {
  if (!/^[a-z\d][a-z\d._-]*$/.test(name)) {
    throw new HibanaError(`A kernel's name has small letters, digits, ".", "_" and "-", so "${name}" cannot be one.`);
  }
  await loadZeromq();
  const folder = path.resolve(prefix ? path.join(prefix, "share", "jupyter") : userDataFolder(), "kernels", name);
  // Settings may hold secrets, and anyone can list a command line.
  const settingsFile = path.join(folder, "settings.json");
  const command = [process.execPath, path.join(PACKAGE_ROOT, "bin", "hibana.js"), "kernel", "run"];
  const hasSettings = Object.keys(settings).length > 0;
  const spec = {
    argv: [...command, "{connection_file}", ...(hasSettings ? ["--settings", settingsFile] : [])],
    display_name: name,
    language: "typescript",
    // Jupyter would send a signal to the whole process group, and end the helper that compiles imported TypeScript.
    interrupt_mode: "message",
  };
  try {
    fs.mkdirSync(folder, { recursive: true });
    fs.rmSync(settingsFile, { force: true });
    if (hasSettings) fs.writeFileSync(settingsFile, JSON.stringify(settings, null, 2), { mode: 0o600 });
    fs.writeFileSync(path.join(folder, "kernel.json"), JSON.stringify(spec, null, 2));
  } catch (error) {
    throw new HibanaError(`Cannot install the kernel: ${(error as Error).message}. Choose a place with --prefix.`);
  }
  return folder;
}
