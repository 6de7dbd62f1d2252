import { takeLoginCode } from "./login-code.ts";

async function logIn(secret: string): Promise<void> {
  const response = await fetch("/login", { method: "POST", body: secret });
  if (response.ok) location.reload();
  else document.querySelector("[role=alert]")!.textContent = (await response.json()).error;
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
