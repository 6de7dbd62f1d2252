import type { Command } from "commander";
import { connect } from "../connect.ts";
import type { Given } from "../options.ts";

export async function run(given: Given, { args: [id] }: Command): Promise<void> {
  const { state } = await (await connect(given)).application(id).kill();
  console.log(state === "killed" ? `${id} is killed.` : `${id} had already ${state}.`);
}
