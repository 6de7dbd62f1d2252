import { type ApplicationSpec, BASIC_VARIABLE } from "#plan";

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

/** What an application's tasks get besides the basic variables. Those that the user passes come before the driver's region. */
export function taskEnvironment({ env, region }: ApplicationSpec): Environment {
  const passed = pick(env, name => !TOKEN.test(name));
  if (!region) return passed;
  const isLocalePassed = ["LC_ALL", "LC_MESSAGES", "LANG"].some(name => name in passed);
  // A locale is read as a process starts, so another one than the executor's rules out its spare slots.
  if (isLocalePassed || region.locale === new Intl.NumberFormat().resolvedOptions().locale)
    return { TZ: region.timeZone, ...passed };
  return { TZ: region.timeZone, LC_ALL: `${region.locale.replaceAll("-", "_")}.UTF-8`, ...passed };
}

/** The variables that cannot be given to a slot that is already running. */
export const startEnvironment = (env: Environment): Environment => pick(env, name => READ_AT_START.test(name));
