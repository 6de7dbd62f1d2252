/** Resolves at the first SIGINT or SIGTERM. */
export const askedToStop = (): Promise<void> =>
  new Promise(resolve => process.on("SIGINT", () => resolve()).on("SIGTERM", () => resolve()));

/** A reader that has seen enough, as `head` does, is no failure. A full disk is one. */
export function exitWhenOutputCloses(): void {
  process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    if (code === "EPIPE") process.exit();
    console.error(`hibana: Cannot write the output (${message}).`);
    process.exit(1);
  });
}
