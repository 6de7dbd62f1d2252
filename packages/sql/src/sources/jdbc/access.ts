// From a URL and options to what opens a connection. No error here shows the URL, which may hold a password.

import fs from "node:fs";
import { HibanaError } from "#base";
import { OptionReader } from "#driver";
import type { DatabaseAccess, DatabaseTls } from "#plan";
import { sessionTimeZone } from "#settings";
import type { SourceHost } from "../contract.ts";
import { integerOption, type Options, takeOption, typedOptions } from "../options.ts";
import { type JdbcOptions, OPTION_NAMES } from "./options.ts";

export type JdbcReader = OptionReader<JdbcOptions>;

const KINDS: Record<string, DatabaseAccess["kind"]> = {
  "postgresql:": "postgres",
  "postgres:": "postgres",
  "mysql:": "mysql",
  "mariadb:": "mysql",
};

const PORTS = { postgres: 5432, mysql: 3306 };
const PASSWORD_VARIABLES = { postgres: "PGPASSWORD", mysql: "MYSQL_PWD" };
const CONNECT_TIMEOUT_MS = 20_000;

const TLS_MODES = {
  disable: "disable",
  disabled: "disable",
  allow: "prefer",
  prefer: "prefer",
  preferred: "prefer",
  require: "require",
  required: "require",
  trust: "require",
  "verify-ca": "verify-ca",
  verify_ca: "verify-ca",
  "verify-full": "verify-full",
  verify_identity: "verify-full",
} as const;

type UrlParts = Pick<DatabaseAccess, "kind" | "host" | "port" | "database"> & { properties: Options };

function parseUrl(method: string, given: unknown): UrlParts {
  try {
    const url = new URL(String(given).replace(/^jdbc:/i, ""));
    const kind = KINDS[url.protocol];
    const [host, database, user, password] = [url.hostname, url.pathname.slice(1), url.username, url.password].map(
      decodeURIComponent,
    );
    // A sign in a password that is not escaped would put the rest of it in another part, which errors show.
    const isTorn = url.hash || /[@;&]/.test(url.pathname) || /&[^=&]+(&|$)/.test(url.search);
    if (kind && host && !/[,;]/.test(host) && !isTorn) {
      const properties = {
        ...(user && { user }),
        ...(password && { password }),
        ...Object.fromEntries(url.searchParams),
      };
      const port = Number(url.port || PORTS[kind]);
      return { kind, host: host.replace(/^\[|\]$/g, ""), port, database: database || undefined, properties };
    }
  } catch {
    // The error would show the URL.
  }
  throw new HibanaError(
    `${method} needs a url such as "jdbc:postgresql://host:5432/shop" or "jdbc:mysql://host:3306/shop", with one host. ` +
      "Other databases are not supported. Give a password that has signs in it as the option password.",
  );
}

export const countIn = (options: JdbcReader, name: keyof JdbcOptions, least: number): number | undefined =>
  options.read(name, (subject, value) => integerOption(subject, value, least));

/** A variable is the driver's, so executors need none. */
function passwordOf(options: JdbcReader, kind: DatabaseAccess["kind"]): string | undefined {
  const variable = options.text("passwordEnv");
  const password =
    options.read("password", (_, value) => String(value)) ?? process.env[variable ?? PASSWORD_VARIABLES[kind]];
  if (password !== undefined || variable === undefined) return password;
  // It is not quoted, in case it is the password itself.
  throw new HibanaError(
    `${options.method}'s passwordEnv names an environment variable that the driver lacks. Set it to the password.`,
  );
}

function tlsOf(options: JdbcReader): DatabaseTls {
  const [ca, cert, key] = (["sslrootcert", "sslcert", "sslkey"] as const).map(name => {
    const file = options.text(name);
    if (file === undefined) return undefined;
    if (fs.existsSync(file)) return fs.readFileSync(file, "utf8");
    throw new HibanaError(
      `${options.method}'s ${name} names ${file}, which the driver lacks. Give the path of a PEM file.`,
    );
  });
  const named = options.choice("sslmode", Object.keys(TLS_MODES) as (keyof typeof TLS_MODES)[]);
  const [ssl, useSsl] = [options.flagIfGiven("ssl"), options.flagIfGiven("useSSL")];
  const implied = ssl ? "verify-full" : useSsl || ca ? "require" : (ssl ?? useSsl) === false ? "disable" : "prefer";
  return { mode: named ? TLS_MODES[named] : implied, ca, cert, key };
}

/** Checks the options, which overrule the URL's, and has the password masked in all that the application records. */
export function accessOf(host: SourceHost, method: string, given: Options): [DatabaseAccess, JdbcReader] {
  const { properties: more, ...named } = given;
  const own = { ...typedOptions(more ?? {}), ...named };
  const { properties, ...server } = parseUrl(method, takeOption(own, "url"));
  const stated = Object.entries(own).filter(([, value]) => value !== undefined && value !== null);
  const options: JdbcReader = new OptionReader(
    method,
    Object.fromEntries([...Object.entries(typedOptions(properties)), ...stated]),
    OPTION_NAMES,
  );
  const password = passwordOf(options, server.kind);
  host.context.application.secrets.add(password);
  options.choice("serverTimezone", ["UTC"]);
  options.choice("characterEncoding", ["UTF-8", "utf8", "utf8mb4"]);
  const isPostgres = server.kind === "postgres";
  const searchPath = options.text("currentSchema");
  if (searchPath && !isPostgres) throw new HibanaError("MySQL has no currentSchema. Name the database in the url.");
  const connectTimeout = countIn(options, "connectTimeout", 0);
  const access: DatabaseAccess = {
    ...server,
    user: options.text("user"),
    password,
    tls: tlsOf(options),
    connectTimeoutMs: connectTimeout === undefined ? CONNECT_TIMEOUT_MS : connectTimeout * (isPostgres ? 1000 : 1),
    queryTimeoutMs: 1000 * (countIn(options, "queryTimeout", 0) ?? 0),
    applicationName: options.text("ApplicationName") ?? "hibana",
    searchPath,
    timeZone: sessionTimeZone(host.settings),
    initStatement: options.text("sessionInitStatement"),
  };
  return [access, options];
}
