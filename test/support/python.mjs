// The Python of the system tests, with the packages of .ci/conda.txt, and `hibana connect` for it to call.
import fs from "node:fs";
import path from "node:path";
import { hibana, TestProcess } from "./processes.mjs";

/** A program of the conda environment. */
export function condaProgram(name) {
  const program = path.join(process.env.CONDA_TEST_ENV ?? "", "bin", name);
  if (process.env.CONDA_TEST_ENV && fs.existsSync(program)) return program;
  throw new Error(
    `This test needs ${name} from conda-forge. Run \`micromamba create -y -p DIR -c conda-forge --file .ci/conda.txt\`, ` +
      "and set CONDA_TEST_ENV=DIR.",
  );
}

export const python = (args, { env, cwd } = {}) =>
  new TestProcess([condaProgram("python"), "-B", ...args], { cwd, env: { TZ: "UTC", ...env } });

/** Resolves with the server's process, which also has its `port`, its `token` and the `url` for a client. */
export async function startConnect(folder, args = [], env = {}) {
  const own = { HIBANA_HOME: path.join(folder, "home"), TZ: "UTC", ...env };
  const server = hibana(["connect", "--port", 0, ...args], { cwd: folder, env: own });
  const { port } = await server.logged("connect listening");
  const token = fs.readFileSync(path.join(own.HIBANA_HOME, "token"), "utf8").trim();
  return Object.assign(server, { port, token, url: `sc://localhost:${port}/;token=${token}` });
}
