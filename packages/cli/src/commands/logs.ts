import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { connect } from "../connect.ts";
import type { Given } from "../options.ts";

export async function run(given: Given, command: Command): Promise<void> {
  const application = (await connect(given)).application(command.args[0]);
  await pipeline(application.output(command.opts()), process.stdout, { end: false });
}
