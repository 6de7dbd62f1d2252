import { DEFAULT_MASTER_PORT } from "./master-url.ts";
import {
  type CONNECTION_SETTINGS,
  EVENT_LOG_SIZE,
  MIN_MEMORY_BYTES,
  type SettingTable,
  type ValuesOf,
} from "./table.ts";
import { boolean, duration, hostNames, integer, oneOf, size, text } from "./values.ts";

const port = integer(0, 65_535);

/** What the master and executors both take. */
export const DAEMON_SETTINGS = {
  "hibana.host": {
    type: text,
    default: "127.0.0.1",
    flag: "--host <host>",
    env: "HIBANA_HOST",
    description: "The address to listen on. Beyond loopback, TLS or --trusted-network is needed.",
  },
  "hibana.workDir": {
    type: text,
    flag: "--work-dir <folder>",
    env: "HIBANA_WORK_DIR",
    description: "Where the master keeps applications, or an executor its blocks. By default, in the home folder.",
  },
  "hibana.tls.cert": {
    type: text,
    flag: "--tls-cert <file>",
    env: "HIBANA_TLS_CERT",
    description: "The daemon's PEM certificate. Without --tls-ca, it is also the one that peers must show.",
  },
  "hibana.tls.key": {
    type: text,
    flag: "--tls-key <file>",
    env: "HIBANA_TLS_KEY",
    description: "The certificate's PEM private key.",
  },
  "hibana.trustedNetwork": {
    type: boolean,
    default: "false",
    flag: "--trusted-network",
    env: "HIBANA_TRUSTED_NETWORK",
    description: "Listen beyond loopback without TLS. Whoever can read the traffic then learns the token.",
  },
  "hibana.log.level": {
    type: oneOf("debug", "info", "warn", "error", "silent"),
    default: "info",
    flag: "--log-level <level>",
    env: "HIBANA_LOG_LEVEL",
    description: "How much the daemon logs.",
  },
} satisfies SettingTable;

export const MASTER_SETTINGS = {
  "hibana.master.port": {
    type: port,
    default: String(DEFAULT_MASTER_PORT),
    flag: "--port <port>",
    env: "HIBANA_MASTER_LISTEN_PORT",
    description: "The port for drivers, clients and executors. 0 picks a free one.",
  },
  "hibana.master.uiPort": {
    type: port,
    default: "8080",
    flag: "--ui-port <port>",
    env: "HIBANA_UI_LISTEN_PORT",
    description: "The HTTP port. 0 picks a free one.",
  },
  "hibana.ui.hosts": {
    type: hostNames,
    default: "",
    flag: "--ui-hosts <a,b>",
    env: "HIBANA_UI_HOSTS",
    description: "Names by which the UI may be reached, beside addresses, --host, and the machine's and certificate's.",
  },
  "hibana.eventLog.maxSize": EVENT_LOG_SIZE,
  "hibana.master.maxUpload": {
    type: size(1),
    default: "2g",
    env: "HIBANA_MAX_UPLOAD",
    description: "The largest application that can be submitted, with its packages and files.",
  },
  "spark.deploy.retainedApplications": {
    type: integer(1, 10_000),
    default: "200",
    env: "HIBANA_RETAINED_APPLICATIONS",
    description: "How many ended applications the master remembers, with their logs.",
  },
} satisfies SettingTable;

export const EXECUTOR_SETTINGS = {
  "hibana.executor.master": {
    type: text,
    default: `hibana://127.0.0.1:${DEFAULT_MASTER_PORT}`,
    flag: "--master <url>",
    env: "HIBANA_MASTER",
    description: "The master to join.",
  },
  "hibana.executor.cores": {
    type: integer(1, 1024),
    flag: "--cores <count>",
    env: "HIBANA_CORES",
    description: "How many tasks an executor runs at once. By default, the machine's cores.",
  },
  "hibana.executor.memory": {
    type: size(MIN_MEMORY_BYTES, "m"),
    flag: "--memory <size>",
    env: "HIBANA_MEMORY",
    description: "The memory of an executor with its slots. By default, a share of the machine's or container's.",
  },
  "hibana.executor.port": {
    type: port,
    default: "0",
    flag: "--port <port>",
    env: "HIBANA_EXECUTOR_LISTEN_PORT",
    description: "The port for the master, peers and drivers. 0 picks a free one.",
  },
  "hibana.executor.advertiseHost": {
    type: text,
    flag: "--advertise-host <host>",
    env: "HIBANA_ADVERTISE_HOST",
    description: "The host at which others reach it. By default --host, or for 0.0.0.0 the address the master sees.",
  },
  "hibana.executor.advertisePort": {
    type: integer(1, 65_535),
    flag: "--advertise-port <port>",
    env: "HIBANA_ADVERTISE_PORT",
    description: "The port at which others reach it, if one is forwarded to its own.",
  },
  "hibana.executor.drainTimeout": {
    type: duration(0, "s"),
    default: "25s",
    env: "HIBANA_DRAIN_TIMEOUT",
    description: "How long after SIGTERM it stays for running jobs and drivers.",
  },
  "hibana.executor.maxDrivers": {
    type: integer(0, 1000),
    default: "4",
    env: "HIBANA_MAX_DRIVERS",
    description: "How many submitted applications' drivers it runs at once. Others wait their turn.",
  },
  "hibana.executor.maxDriverLog": {
    type: size(1024),
    default: "64m",
    env: "HIBANA_MAX_DRIVER_LOG",
    description: "How much of a submitted application's output is kept. Past that, only its last lines are.",
  },
} satisfies SettingTable;

export const CLUSTER_SETTINGS = {
  "hibana.cluster.executors": {
    type: integer(1, 256),
    default: "2",
    flag: "--executors <count>",
    description: "How many executors `hibana cluster` starts. By default they divide the machine between them.",
  },
} satisfies SettingTable;

export const HISTORY_SETTINGS = {
  "hibana.history.port": {
    type: port,
    default: "18080",
    flag: "--ui-port <port>",
    description: "The HTTP port. 0 picks a free one.",
  },
  "hibana.ui.hosts": MASTER_SETTINGS["hibana.ui.hosts"],
} satisfies SettingTable;

export const CONNECT_SETTINGS = {
  "hibana.connect.port": {
    type: port,
    default: "15002",
    flag: "--port <port>",
    env: "HIBANA_CONNECT_LISTEN_PORT",
    description: "The port for Spark Connect clients, such as PySpark. 0 picks a free one.",
  },
  "hibana.connect.sessionTimeout": {
    type: duration(1, "s"),
    default: "60min",
    description: "How long a client's session may be idle before its views, settings and caches are dropped.",
  },
  "hibana.connect.reattachTimeout": {
    type: duration(1, "s"),
    default: "5min",
    description: "How long a query waits for a client that has lost its connection, before it is cancelled.",
  },
  "hibana.connect.checkpointDir": {
    type: text,
    flag: "--checkpoint-dir <path>",
    description: "Where a client's df.checkpoint() saves its rows.",
  },
} satisfies SettingTable;

export type DaemonSettings = ValuesOf<typeof CONNECTION_SETTINGS & typeof DAEMON_SETTINGS>;
export type ConnectSettings = DaemonSettings & ValuesOf<typeof CONNECT_SETTINGS>;
export type MasterSettings = DaemonSettings & ValuesOf<typeof MASTER_SETTINGS>;
export type ExecutorSettings = DaemonSettings & ValuesOf<typeof EXECUTOR_SETTINGS>;
