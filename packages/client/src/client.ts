import type { ClusterSummary } from "#plan";
import { CONNECTION_SETTINGS, defaultClusterUrl, knownSettings, masterAddress, readSettings } from "#settings";
import { type Abortable, ClusterApplication } from "./application.ts";
import type { MasterConnection } from "./connection.ts";
import type { SubmitOptions } from "./submit.ts";

export interface ConnectOptions extends Abortable {
  /** By default `HIBANA_TOKEN`, else the contents of `HIBANA_TOKEN_FILE`, else of `token` in `HIBANA_HOME`. */
  token?: string;
  /** The PEM file of the certificate that signed the master's. With it, the connection uses TLS. */
  tlsCa?: string;
  /** Other connection settings, such as `hibana.connectTimeout`. */
  conf?: Record<string, string | number>;
}

/** Submits applications to a cluster and watches them, through the master's one port. */
export class HibanaClient {
  readonly #connection: MasterConnection;

  /** Rejects if the master cannot be reached, or refuses the token or this version of hibana. */
  static async connect(url: string = defaultClusterUrl(), options: ConnectOptions = {}): Promise<HibanaClient> {
    const { token, tlsCa, conf, signal } = options;
    const given = {
      ...conf,
      ...(token !== undefined && { "hibana.token": token }),
      ...(tlsCa && { "hibana.tls.ca": tlsCa }),
    };
    const [address, settings] = [
      masterAddress(url),
      readSettings(CONNECTION_SETTINGS, knownSettings("HibanaClient", CONNECTION_SETTINGS, given)),
    ];
    // Loaded here, so that a program that has no use for a client does not pay for gRPC.
    const { MasterConnection } = await import("./connection.ts");
    const connection = new MasterConnection(address, settings);
    await connection.status(signal);
    return new HibanaClient(connection);
  }

  private constructor(connection: MasterConnection) {
    this.#connection = connection;
  }

  /** The cluster's executors and applications, as `hibana status --json` prints them. */
  status({ signal }: Abortable = {}): Promise<ClusterSummary> {
    return this.#connection.status(signal);
  }

  /** Resolves once the master has stored the application, which then runs on the cluster whether or not this stays. */
  async submit(options: SubmitOptions): Promise<ClusterApplication> {
    const { submit } = await import("./submit.ts");
    return this.application(await submit(options, this.#connection));
  }

  /** An application that the master knows, whoever started it. */
  application(id: string): ClusterApplication {
    return new ClusterApplication(id, this.#connection);
  }

  /** Rejects the calls that are under way. An idle client does not keep a process alive, so this is optional. */
  close(): void {
    this.#connection.close();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }
}
