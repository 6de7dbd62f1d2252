import { NO_ANSWER } from "./format.ts";
import { takeLoginCode } from "./login-code.ts";

const GIVE_UP_MS = 5000;

async function logIn(secret: string): Promise<void> {
  const alert = document.querySelector("[role=alert]")!;
  alert.textContent = "";
  try {
    const response = await fetch("/login", { method: "POST", body: secret, signal: AbortSignal.timeout(GIVE_UP_MS) });
    if (response.ok) location.reload();
    else alert.textContent = (await response.json()).error;
  } catch {
    alert.textContent = `${NO_ANSWER} See that it runs, and try again.`;
  }
}

function tryLoginCode(): void {
  const code = takeLoginCode();
  if (code) void logIn(code);
}

document.querySelector("form")!.addEventListener("submit", event => {
  event.preventDefault();
  void logIn(document.querySelector("input")!.value);
});
addEventListener("hashchange", tryLoginCode);
tryLoginCode();
