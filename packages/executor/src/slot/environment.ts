import { BASIC_VARIABLE } from "#plan";

/** What Node or the system reads only as a process starts. */
const READ_AT_START = /^(NODE_|UV_|LD_|DYLD_|SSL_|OPENSSL_|MALLOC_|LC_|LANG)/;

const TOKEN = /^HIBANA_TOKEN/i;

type Environment = Record<string, string>;

function pick(env: NodeJS.ProcessEnv, wanted: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.keys(env)
      .filter(wanted)
      .map(name => [name, env[name]!]),
  );
}

export const basicEnvironment = (): Environment => pick(process.env, name => BASIC_VARIABLE.test(name));

export const withoutToken = (env: Environment): Environment => pick(env, name => !TOKEN.test(name));

/** The variables that cannot be given to a slot that is already running. */
export const startEnvironment = (env: Environment): Environment => pick(env, name => READ_AT_START.test(name));
