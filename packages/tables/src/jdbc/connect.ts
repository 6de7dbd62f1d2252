import type { DatabaseAccess } from "#plan";
import type { Dialect, Session } from "./contract.ts";
import { mysql } from "./mysql/dialect.ts";
import { postgres } from "./postgres/dialect.ts";

export const dialectOf = ({ kind }: DatabaseAccess): Dialect => (kind === "postgres" ? postgres : mysql);

export async function connect(access: DatabaseAccess): Promise<Session> {
  const { open } = await (access.kind === "postgres" ? import("./postgres/session.ts") : import("./mysql/session.ts"));
  return open(access);
}

export async function withSession<R>(access: DatabaseAccess, work: (session: Session) => Promise<R>): Promise<R> {
  const session = await connect(access);
  try {
    return await work(session);
  } finally {
    session.close();
  }
}
