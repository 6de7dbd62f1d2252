import type { ConnectionOptions } from "node:tls";
import type { DatabaseTls } from "#plan";

export type TlsOptions = Pick<DatabaseTls, "ca" | "cert" | "key"> &
  Pick<ConnectionOptions, "rejectUnauthorized" | "checkServerIdentity">;

/** Opens a connection with TLS, or without it if the mode allows that and the server `lacksTls`. */
export async function withTls<Client>(
  { mode, ...files }: DatabaseTls,
  open: (options?: TlsOptions) => Promise<Client>,
  lacksTls: (error: NodeJS.ErrnoException) => boolean,
): Promise<Client> {
  if (mode === "disable") return open();
  // As in libpq, whoever names an authority wants it checked.
  const rejectUnauthorized = mode.startsWith("verify") || files.ca !== undefined;
  try {
    return await open({
      ...files,
      rejectUnauthorized,
      ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
    });
  } catch (error) {
    if (mode === "prefer" && lacksTls(error as Error)) return open();
    throw error;
  }
}
