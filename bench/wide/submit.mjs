// Runs a program on the cluster through the client SDK, and prints its log. Arguments: FILE ARGS...
import { HibanaClient } from "hibana";

const [file, ...args] = process.argv.slice(2);
const client = await HibanaClient.connect();
const application = await client.submit({ file, args });
for await (const line of application.logs({ follow: true })) console.log(line);
process.exitCode = (await application.wait()).exitCode ?? 1;
