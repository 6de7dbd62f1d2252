// What clients and servers report, as one message with a cure.

import { HibanaError } from "#base";
import type { DatabaseAccess } from "#plan";
import { SecretMask } from "#settings";
import { ConnectionLost } from "./contract.ts";

const CURES = {
  unreachable:
    "Check the host and port in the url, that the server is up, and that the driver and every executor can reach it.",
  interrupted: "Check the server's log, and try again.",
  busy: "Lower numPartitions, or let the server take more connections.",
  login: "Check the options user and password, and that the server lets this user in from this host.",
  database: "Check the database's name in the url.",
  table: "Check dbtable or query. A name with capitals or spaces may need quotes, and a table its schema.",
  privilege: "Grant the privilege. A write also creates a staging table beside its target, or in stagingSchema.",
  rows: "Correct or filter out such rows, or change the table.",
  timeout: "Raise queryTimeout, or use more partitions.",
  tls: "Give the certificate of the server's authority as sslrootcert, or choose another sslmode.",
  statement: "Check the SQL in the options, and the table's definition.",
};

export type FailureKind = keyof typeof CURES;

const PASSING: FailureKind[] = ["unreachable", "interrupted", "busy"];

const productOf = ({ kind }: DatabaseAccess): string => (kind === "postgres" ? "PostgreSQL" : "MySQL");

/** For an error that did not come from the server. */
export function networkFailure({ code, message }: NodeJS.ErrnoException, isOpen: boolean): FailureKind {
  if (isOpen) return "interrupted";
  if (/CERT|SSL|TLS|SIGNATURE/.test(`${code} ${message}`)) return "tls";
  return /password|SASL/.test(message) ? "login" : "unreachable";
}

/** It has no `cause`, since a client's error may hold the connection's settings. */
export function failure(access: DatabaseAccess, kind: FailureKind, reason: string): HibanaError {
  const server = `${productOf(access)} at ${access.host}:${access.port}`;
  const event = kind === "unreachable" ? `Cannot reach ${server}` : kind === "interrupted" ? `Lost ${server}` : server;
  const said = new SecretMask([access.password]).apply(reason).replace(/\.$/, "");
  return new (PASSING.includes(kind) ? ConnectionLost : HibanaError)(`${event}: ${said}. ${CURES[kind]}`);
}

export const unreadable = (name: string, what: string): string =>
  `The column ${name} holds ${what}. Read it as another type with customSchema, such as "${name} STRING", or change it in a query.`;
