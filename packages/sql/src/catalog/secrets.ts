// Whoever can read a table can read the warehouse, and so can its backups. No secret is stored there.

import { fail } from "#schema";
import type { Properties } from "#tables";

const SECRET = "(secret|passw(or)?d|pwd|token|credentials?|signature|(api|access|account|private|secret)[._-]?key)";
const SECRET_NAME = new RegExp(`${SECRET}$`, "i");
const IN_ADDRESS = new RegExp(`://[^/:@]*:[^/]+@|[?&;]([\\w.-]*${SECRET}|sig)=[^&;]`, "i");

const CURES = {
  option:
    "Put it in an environment variable of each driver that uses the table. For jdbc, name that variable with the option " +
    "passwordEnv; a source of your own can read process.env. Or use CREATE TEMP VIEW … USING, which stores nothing.",
  location: "Use CREATE TEMP VIEW … USING, which stores nothing.",
};

function refuse(subject: string, cure: keyof typeof CURES): never {
  return fail(`${subject} holds a password or another secret, which the warehouse would keep in clear. ${CURES[cure]}`);
}

export function refuseSecrets(options: Properties, location = ""): void {
  for (const [name, value] of Object.entries(options)) {
    if ((SECRET_NAME.test(name) && value !== "") || IN_ADDRESS.test(value)) refuse(`The option ${name}`, "option");
  }
  if (/^https?:/.test(location) && IN_ADDRESS.test(location)) refuse("The location", "location");
}
