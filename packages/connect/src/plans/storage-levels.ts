import { StorageLevel } from "#driver";
import { refuse } from "../errors.ts";

export interface LevelMessage {
  useDisk: boolean;
  useMemory: boolean;
  useOffHeap: boolean;
  deserialized: boolean;
  replication: number;
}

const LEVELS: StorageLevel[] = Object.values(StorageLevel);

export function levelMessage(level: StorageLevel): LevelMessage {
  const { useDisk, useMemory, replication } = level;
  const [useOffHeap, deserialized] = [level === StorageLevel.OFF_HEAP, level === StorageLevel.MEMORY_AND_DISK_DESER];
  return { useDisk, useMemory, useOffHeap, deserialized, replication };
}

/** Rows are always stored encoded, so only the places and the number of copies must agree. */
export function levelOf(message: LevelMessage | undefined): StorageLevel | undefined {
  if (!message) return undefined;
  const agreeing = (...keys: (keyof LevelMessage)[]): StorageLevel | undefined =>
    LEVELS.find(level => keys.every(key => levelMessage(level)[key] === message[key]));
  const needed = ["useDisk", "useMemory", "replication"] as const;
  return (
    agreeing(...needed, "useOffHeap", "deserialized") ??
    agreeing(...needed) ??
    refuse("this storage level", "Use one that StorageLevel has a name for.")
  );
}
