import type { Command } from "commander";
import { installKernel } from "#notebook";
import { resolveSession } from "#settings";
import type { Given } from "../options.ts";

export async function run(settings: Given, command: Command): Promise<void> {
  const { kernelName: name, prefix } = command.opts<{ kernelName: string; prefix?: string }>();
  for (const warning of resolveSession(settings).warnings) console.error(`hibana: ${warning}`);
  const folder = await installKernel({ name, prefix, settings });
  console.log(`Installed the kernel "${name}" in ${folder}. Run \`jupyter lab\`, and choose it.`);
}
