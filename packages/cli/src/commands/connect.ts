import { pathToFileURL } from "node:url";
import { entryFile } from "#base";
import { type Endpoint, isLoopback, isWildcard, joinHostPort, prepareEndpoint, tokenFile } from "#protocol";
import { CONNECTION_SETTINGS, type ConnectSettings, readSettings } from "#settings";
import { tuneHeapForTransfers } from "../daemon-heap.ts";
import { createLogger } from "../logger.ts";
import type { Given } from "../options.ts";
import { askedToStop } from "../process-ends.ts";
import { handOverSettings } from "../run-program.ts";
import { FOR_CONNECT_SERVER } from "../tables.ts";

/** Python that finds the token, since a log file must not hold it. */
function tokenSource(settings: ConnectSettings): string {
  if (settings["hibana.token"]) return "__import__('os').environ['HIBANA_TOKEN']";
  return `open('${tokenFile(settings).replaceAll("\\", "/")}').read().strip()`;
}

function pythonLine({ host, tls, token }: Endpoint, port: number, settings: ConnectSettings): string {
  const isHere = isLoopback(host) || isWildcard(host);
  // Given a token, PySpark starts TLS for every name but localhost. It sends any other parameter as a header.
  const before = tls ? "use_ssl=true;token=" : isHere ? "token=" : "authorization=Bearer%20";
  const url = `sc://${joinHostPort(isHere ? "localhost" : settings["hibana.host"], port)}/;${before}`;
  const remote = process.stdout.isTTY ? `"${url}${encodeURIComponent(token)}"` : `"${url}" + ${tokenSource(settings)}`;
  return `spark = SparkSession.builder.remote(${remote}).getOrCreate()`;
}

export async function run(given: Given): Promise<void> {
  const settings = {
    ...readSettings({ ...FOR_CONNECT_SERVER, ...CONNECTION_SETTINGS }, given),
    "hibana.workDir": undefined,
    // It is for the cluster that the application dials, and says nothing of how clients reach this server.
    "hibana.tls.ca": undefined,
  };
  const ofApplication = Object.entries(given).filter(([key]) => !Object.hasOwn(FOR_CONNECT_SERVER, key));
  handOverSettings({
    "spark.app.name": "Spark Connect",
    "spark.ui.showConsoleProgress": "false",
    ...Object.fromEntries(ofApplication),
  });
  const [log, endpoint] = await Promise.all([createLogger("connect", settings), prepareEndpoint(settings)]);
  // It holds a whole driver, which the other commands should not have to load.
  const { startConnectServer }: typeof import("#connect") = await import(pathToFileURL(entryFile("connect")).href);
  const server = await startConnectServer(endpoint, settings, log);
  tuneHeapForTransfers();
  process.on("unhandledRejection", error => log.error({ err: error }, "unhandled error"));
  log.info({ host: endpoint.host, port: server.port }, "connect listening");
  console.log(`from pyspark.sql import SparkSession\n${pythonLine(endpoint, server.port, settings)}`);
  const failure = await Promise.race([askedToStop(), server.ended]);
  if (failure) log.error(failure.message);
  await server.close();
  process.exit(failure ? 1 : 0);
}
