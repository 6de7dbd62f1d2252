import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** No block can have this name. */
const PROOF_FILE = ".proof";

/** Writes a file in a folder of blocks that says where it is, with a random number, for peers to fetch. */
export function writeDiskProof(blocksDir: string): string {
  const file = path.join(blocksDir, PROOF_FILE);
  if (!fs.existsSync(file)) {
    fs.writeFileSync(file, JSON.stringify({ host: os.hostname(), blocksDir, nonce: crypto.randomUUID() }));
  }
  return file;
}

/** The peer's folder, if this process sees the very file that the peer sent. Equal paths prove nothing: containers have them. */
export function checkDiskProof(proof: Buffer): string | undefined {
  try {
    const { host, blocksDir } = JSON.parse(proof.toString());
    return host === os.hostname() && fs.readFileSync(path.join(blocksDir, PROOF_FILE)).equals(proof)
      ? blocksDir
      : undefined;
  } catch {
    return undefined;
  }
}
