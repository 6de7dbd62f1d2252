/** Gives the code of a login link, and removes it from the address bar and the history. */
export function takeLoginCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", location.pathname + location.search);
  return code;
}
