import { lazily } from "./lazy.ts";

const crypto = lazily<typeof import("node:crypto")>("node:crypto");

export function digest(content: string | Uint8Array, hexDigits: number): string {
  return crypto().createHash("sha256").update(content).digest("hex").slice(0, hexDigits);
}
