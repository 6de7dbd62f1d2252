// Each save works in a hidden folder whose name says which process owns it.

import { createHash, randomBytes } from "node:crypto";
import os from "node:os";
import { stateOfOwner } from "#base";
import { baseName } from "../paths.ts";

const WORK_FOLDER = /^(?:\.(.+)\.|_)hibana-([0-9a-f]{8})-(\d+)-[0-9a-f]{16}$/s;

export const hostTag = (): string => createHash("sha256").update(os.hostname()).digest("hex").slice(0, 8);

const uniqueName = (): string => `hibana-${hostTag()}-${process.pid}-${randomBytes(8).toString("hex")}`;

/** For a folder beside the output. */
export const besideName = (output: string): string => `.${baseName(output)}.${uniqueName()}`;

/** For a folder inside the output. */
export const insideName = (): string => `_${uniqueName()}`;

export const isWorkFolder = (path: string): boolean => WORK_FOLDER.test(baseName(path));

/** The name of the output that a work folder lies beside. */
export const besideWhich = (path: string): string | undefined => WORK_FOLDER.exec(baseName(path))?.[1];

/** Whether its owner ran on this machine and is gone. Of another machine's folder nothing can be known. */
export function isAbandoned(path: string): boolean {
  const [, , host, pid] = WORK_FOLDER.exec(baseName(path)) ?? [];
  return stateOfOwner({ pid: Number(pid), isOnThisHost: host === hostTag() }) === "dead";
}
