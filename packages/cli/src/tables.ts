import {
  APPLICATION_SETTINGS,
  CLUSTER_SETTINGS,
  CONNECT_SETTINGS,
  CONNECTION_SETTINGS,
  DAEMON_SETTINGS,
  EXECUTOR_SETTINGS,
  HISTORY_SETTINGS,
  MASTER_SETTINGS,
} from "#settings";

// The settings that each command takes.

export const FOR_MASTER = { ...MASTER_SETTINGS, ...DAEMON_SETTINGS, ...CONNECTION_SETTINGS };

export const FOR_EXECUTOR = { ...EXECUTOR_SETTINGS, ...DAEMON_SETTINGS, ...CONNECTION_SETTINGS };

const {
  "hibana.executor.master": masterToJoin,
  "hibana.executor.port": _port,
  "hibana.executor.advertisePort": _advertisePort,
  ...sharedByExecutors
} = EXECUTOR_SETTINGS;

export const FOR_CLUSTER = { ...CLUSTER_SETTINGS, ...sharedByExecutors, ...FOR_MASTER };

const { "hibana.workDir": _workDir, ...sharedByServers } = DAEMON_SETTINGS;

export const FOR_HISTORY = { ...HISTORY_SETTINGS, ...sharedByServers, ...CONNECTION_SETTINGS };

export const FOR_PROGRAM = { ...APPLICATION_SETTINGS, ...CONNECTION_SETTINGS };

/** What `hibana connect` takes beside the settings of its application. */
export const FOR_CONNECT_SERVER = { ...CONNECT_SETTINGS, ...sharedByServers };

export const FOR_CLIENT = {
  "spark.master": { ...masterToJoin, description: "The cluster's master." },
  ...CONNECTION_SETTINGS,
};
