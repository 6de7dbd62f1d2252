// The requests of WebHDFS. A NameNode answers for names, and sends a request for contents on to a DataNode.
import type { Readable } from "node:stream";
import { HibanaError } from "#base";
import { type Answer, jsonOf, redirectOf, send } from "../http/send.ts";
import type { HdfsTarget } from "./name-nodes.ts";

const METHODS = {
  GETFILESTATUS: "GET",
  LISTSTATUS: "GET",
  OPEN: "GET",
  CREATE: "PUT",
  MKDIRS: "PUT",
  RENAME: "PUT",
  SETOWNER: "PUT",
  SETPERMISSION: "PUT",
  DELETE: "DELETE",
};

type Operation = keyof typeof METHODS;
type Parameters = Record<string, string | number | boolean>;

/** A cluster that guards against forged requests wants this header, with any value. */
const HEADERS = { "x-xsrf-header": "hibana", "content-type": "application/octet-stream" };

const NAME_NODE_ADVICE =
  "Check that this is the NameNode's HTTP address, usually port 9870. For hdfs://, that is " +
  "spark.hadoop.dfs.namenode.http-address";
const DATA_NODE_ADVICE = "The driver and the executors must reach each DataNode by the name that the NameNode gives";

/** What the user cannot mend, and may pass. */
const PASSING = ["RetriableException", "SafeModeException", "StandbyException", "IOException"];

interface Fault {
  RemoteException?: { exception: string; message?: string };
}

export class WebHdfs {
  readonly #nameNodes: string[];
  readonly #identity: Parameters;
  #active = 0;

  constructor({ nameNodes, user }: HdfsTarget, delegation: string | undefined) {
    this.#nameNodes = nameNodes;
    this.#identity = delegation ? { delegation } : { "user.name": user };
  }

  /** Gives nothing if the path does not exist. */
  async json<Shape>(
    operation: Operation,
    path: string,
    parameters: Parameters = {},
  ): Promise<Partial<Shape> | undefined> {
    const { answer } = await this.#askNameNode(operation, path, parameters);
    return answer && ((await jsonOf<Shape>(answer)) ?? {});
  }

  /** Reads or writes a file's contents. Gives nothing if the path does not exist. */
  async transfer(
    operation: "OPEN" | "CREATE",
    path: string,
    parameters: Parameters,
    body?: Readable | string,
  ): Promise<Answer | undefined> {
    const { answer, url } = await this.#askNameNode(operation, path, parameters);
    const dataNode = answer && redirectOf(answer, url);
    // A gateway gives the contents itself.
    if (!dataNode && operation === "OPEN") return answer;
    if (!dataNode) throw new HibanaError(`${url.host} names no DataNode to write to. ${NAME_NODE_ADVICE}`);
    const request = { method: METHODS[operation], headers: HEADERS, body, advice: DATA_NODE_ADVICE };
    return this.#accepted(await send(dataNode, request), dataNode);
  }

  async #askNameNode(op: Operation, path: string, parameters: Parameters): Promise<{ answer?: Answer; url: URL }> {
    const query = Object.entries({ op, ...this.#identity, ...parameters }).map(
      ([name, value]) => `${name}=${encodeURIComponent(value)}`,
    );
    const rest = `/webhdfs/v1${path.split("/").map(encodeURIComponent).join("/")}?${query.join("&")}`;
    const first = this.#active;
    for (let tried = 0; ; tried++) {
      const index = (first + tried) % this.#nameNodes.length;
      const url = new URL(this.#nameNodes[index] + rest);
      try {
        const request = { method: METHODS[op], headers: HEADERS, advice: NAME_NODE_ADVICE };
        const answer = await this.#accepted(await send(url, request), url);
        this.#active = index;
        return { answer, url };
      } catch (error) {
        // This one may be down, or standing by.
        if (error instanceof HibanaError || tried === this.#nameNodes.length - 1) throw error;
      }
    }
  }

  async #accepted(answer: Answer, { host }: URL): Promise<Answer | undefined> {
    const { statusCode } = answer;
    if (statusCode < 400) return answer;
    const { exception, message = "" } = (await jsonOf<Fault>(answer))?.RemoteException ?? {};
    if (exception === "FileNotFoundException") return undefined;
    // These messages describe the token.
    if (statusCode === 401 || exception === "InvalidToken" || exception === "SecurityException") {
      throw new HibanaError(
        `${host} does not accept this user. With Kerberos, set hibana.hdfs.delegationToken to a valid token`,
      );
    }
    if (!exception) throw new Error(`${host} answers ${statusCode}, and not as WebHDFS does. ${NAME_NODE_ADVICE}`);
    const reason = `HDFS answers ${exception}: ${message.split("\n")[0]}`;
    if (PASSING.includes(exception)) throw new Error(reason);
    if (exception !== "AccessControlException") throw new HibanaError(reason);
    throw new HibanaError(`${reason}. Give this user access, or name another with HADOOP_USER_NAME`);
  }
}
