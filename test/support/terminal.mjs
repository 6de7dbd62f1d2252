// A real pseudo-terminal, made by `script`, and an emulator that shows what a person would see on it.
import xterm from "@xterm/headless";
import { CLI, eventually, TestProcess } from "./processes.mjs";

const SIZE = { cols: 100, rows: 200 };

const quoted = word => `'${String(word).replaceAll("'", "'\\''")}'`;

class Terminal extends TestProcess {
  #emulator = new xterm.Terminal({ ...SIZE, allowProposedApi: true });

  constructor(command, { env, cwd }) {
    const line = `stty cols ${SIZE.cols} rows ${SIZE.rows}; exec ${command.map(quoted).join(" ")}`;
    super(["script", "-qfec", line, "/dev/null"], { cwd, env: { TERM: "xterm", SHELL: "/bin/sh", ...env } });
    this.child.stdout.on("data", text => this.#emulator.write(text));
  }

  type(keys) {
    this.child.stdin.write(keys);
  }

  /** The text that is on the screen now. */
  async screen() {
    await new Promise(resolve => this.#emulator.write("", resolve));
    const { active } = this.#emulator.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString().trimEnd());
    return lines.join("\n").trimEnd();
  }

  /** Resolves with the match, once the screen has one. */
  shows(pattern) {
    let screen;
    return eventually(
      async () => pattern.exec((screen = await this.screen())),
      () => `${pattern} in:\n${screen}`,
    );
  }
}

export const hibanaInTerminal = (args, options = {}) => new Terminal([process.execPath, CLI, ...args], options);
