// Jupyter's messages, and their form on a socket: https://jupyter-client.readthedocs.io/en/stable/messaging.html
import { createHmac, randomUUID } from "node:crypto";
import fs from "node:fs";
import { HibanaError } from "#base";
import { secretsEqual } from "#protocol";

export const PROTOCOL_VERSION = "5.3";

const DELIMITER = "<IDS|MSG>";
/** How many signatures are remembered, so that a message that was overheard cannot be sent again. */
const MAX_SIGNATURES = 65_536;

export type Channel = "shell" | "control" | "stdin" | "iopub" | "hb";

export type Connection = Record<`${Channel}_port`, number> & {
  transport: "tcp" | "ipc";
  ip: string;
  key: string;
  signature_scheme: string;
};

export interface Request {
  channel: "shell" | "control";
  /** The frames that lead a reply back to the sender. */
  route: Uint8Array[];
  header: { msg_id: string; msg_type: string };
  content: Record<string, unknown>;
}

export interface Outgoing {
  channel: "shell" | "control" | "iopub";
  route: Uint8Array[];
  parent: Request["header"] | undefined;
  type: string;
  /** As JSON, or for a stream its parts, so that they can be joined. */
  content: string | { name: string; text: string };
}

export function replyTo({ channel, route, header }: Request, content: object): Outgoing {
  const type = header.msg_type.replace(/_request$/, "_reply");
  return { channel, route, parent: header, type, content: JSON.stringify(content) };
}

export function readConnection(file: string): Connection {
  let connection: Connection;
  try {
    connection = JSON.parse(fs.readFileSync(file, "utf8"));
  } catch (error) {
    throw new HibanaError(`Cannot read Jupyter's connection file ${file}: ${(error as Error).message}`);
  }
  if (connection.key && /^hmac-/.test(connection.signature_scheme)) return connection;
  throw new HibanaError(`${file} has no HMAC key, so anyone could run code here. Leave Jupyter's Session.key set.`);
}

/** Signs what the kernel sends, and checks what it receives. */
export class Wire {
  readonly #connection: Connection;
  readonly #session = randomUUID();
  readonly #signatures = new Set<string>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  encode({ route, parent = {} as Request["header"], type, content }: Outgoing): (string | Uint8Array)[] {
    const header = {
      msg_id: randomUUID(),
      msg_type: type,
      session: this.#session,
      username: "hibana",
      date: new Date().toISOString(),
      version: PROTOCOL_VERSION,
    };
    const body = typeof content === "string" ? content : JSON.stringify(content);
    const parts = [JSON.stringify(header), JSON.stringify(parent), "{}", body];
    return [...route, DELIMITER, this.#sign(parts), ...parts];
  }

  /** Throws unless the frames are a new message from someone who has the key. */
  decode(channel: Request["channel"], frames: Buffer[]): Request {
    const at = frames.findIndex(frame => frame.equals(Buffer.from(DELIMITER)));
    const parts = frames.slice(at + 2, at + 6);
    if (at < 0 || parts.length < 4) throw new Error("it is not a Jupyter message");
    const signature = this.#sign(parts);
    if (!secretsEqual(frames[at + 1].toString(), signature)) throw new Error("its signature is wrong");
    if (this.#signatures.has(signature)) throw new Error("it has been sent before");
    if (this.#signatures.add(signature).size > MAX_SIGNATURES) {
      this.#signatures.delete(this.#signatures.values().next().value!);
    }
    const [header, , , content] = parts.map(part => JSON.parse(part.toString()));
    if (typeof header?.msg_type !== "string" || !content) throw new Error("it has no type or no content");
    return { channel, route: frames.slice(0, at).map(frame => Uint8Array.from(frame)), header, content };
  }

  #sign(parts: (string | Buffer)[]): string {
    const hmac = createHmac(this.#connection.signature_scheme.slice("hmac-".length), this.#connection.key);
    for (const part of parts) hmac.update(part);
    return hmac.digest("hex");
  }
}
