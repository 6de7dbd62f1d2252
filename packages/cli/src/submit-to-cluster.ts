import { pipeline } from "node:stream/promises";
import { HibanaError } from "#base";
import { resolveSession } from "#settings";
import { connect } from "./connect.ts";
import type { Given } from "./options.ts";

const QUIET_MS = 2000;

/** Prints the application's id and leaves it running, or with `--wait` stands in for it until it ends. */
export interface SubmitFlags {
  deployMode?: "client" | "cluster";
  wait?: boolean;
  id?: string;
}

export async function submitToCluster(file: string, args: string[], conf: Given, flags: SubmitFlags): Promise<void> {
  if (resolveSession(conf).master.kind === "local") {
    throw new HibanaError("--deploy-mode cluster needs a cluster. Add --master hibana://host:7077.");
  }
  // Exiting, unlike dying of the signal, deletes a half-made upload.
  process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));
  const client = await connect(conf);
  const notice = setTimeout(() => console.error(`Packing and uploading ${file} with its packages…`), QUIET_MS);
  const application = await client.submit({ file, args, conf, id: flags.id }).finally(() => clearTimeout(notice));
  const { id } = application;
  const { state, reason: waitsFor } = await application.status();
  if (state === "waiting") console.error(`${id} is waiting. ${waitsFor}`);
  if (!flags.wait) return console.log(id);

  console.error(`Submitted ${id}. It goes on if you leave; \`hibana kill ${id}\` ends it.`);
  await pipeline(application.output({ follow: true }), process.stdout, { end: false });
  const ending = await application.wait();
  if (ending.state === "killed") throw new HibanaError(`${id} was killed.`);
  if (ending.reason) throw new HibanaError(`${id} failed. ${ending.reason}`);
  process.exitCode = ending.exitCode;
}
