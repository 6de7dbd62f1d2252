import { TASK_ENV_PREFIX } from "./session.ts";

const HIDDEN = "(hidden)";

/** Masking anything shorter, such as the value of `--env DEBUG=1`, would blot out ordinary text. */
const MIN_MASKED_LENGTH = 6;

const SECRET_VARIABLES = ["HIBANA_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/** A connection string holds its password whatever its key is called. In Azure's URLs, the @ follows a container. */
const CREDENTIALS =
  /(?<=(?<!abfss?|wasbs?):\/\/)\S+(?=@)|(?<=(?:secret|password|pwd|token|key|sig|signature)=)[^\s&;]+/gi;

/** A word, a number, a date or a path. A submitted program's log is its output, and masking these would garble it. */
const ORDINARY_VALUE = /^(?:[A-Za-z]{1,12}|[\d.:-]{1,12}|\.{0,2}\/[a-z\d_./-]*)$/;

const hasSecretName = (key: string): boolean =>
  /secret|passw|pass$|pwd|token|credential|key$|\.account\.key\.|\.sas\./i.test(key);
const isSecret = (key: string): boolean => key.startsWith(TASK_ENV_PREFIX) || hasSecretName(key);

/** A copy that is safe to log or show. */
export function hideSecrets(conf: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(conf).map(([key, value]) => [key, isSecret(key) ? HIDDEN : value.replace(CREDENTIALS, HIDDEN)]),
  );
}

const SQL_TEXT = String.raw`'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"`;
const SQL_TEXT_OR_URL = new RegExp(String.raw`(${SQL_TEXT})|\b(?:jdbc:|\w+://)\S+`, "gs");
/** A name, which may be quoted, and the text that it is given or compared with. */
const SQL_PAIR = new RegExp(String.raw`(?<![\w.-])([\w.-]+)(?=(['"\`]?\s*(?:=>|==?|,|\s)\s*[rR]?)(${SQL_TEXT}))`, "gs");

/** Unlike a setting's, a column's name often ends in "key". */
const namesSecret = (name: string): boolean =>
  hasSecretName(name) &&
  (!/key$/i.test(name) || /secret|(?:access|account|api|private|encryption)[._-]?key$/i.test(name));

/** SQL without the passwords in its URLs, the texts that follow names like `password`, and the keys of ciphers. */
export function hideInSql(sql: string): string {
  let [shown, position] = ["", 0];
  for (const { index, 1: name, 2: between, 3: text } of sql.matchAll(SQL_PAIR)) {
    if (index < position || !namesSecret(name)) continue;
    const start = index + name.length + between.length;
    shown += `${sql.slice(position, start)}'${HIDDEN}'`;
    position = start + text.length;
  }
  // Outside texts and URLs, `key=` is a comparison.
  shown = (shown + sql.slice(position)).replace(SQL_TEXT_OR_URL, (found, text?: string) =>
    text ? text.slice(0, -1).replace(CREDENTIALS, HIDDEN) + text.at(-1) : found.replace(CREDENTIALS, HIDDEN),
  );
  if (!/aes_(?:en|de)crypt/i.test(shown)) return shown;
  // A column that is named for such a call has its arguments with no quotes.
  const texts = new RegExp(SQL_TEXT, "gs");
  return texts.test(shown) ? shown.replace(texts, `'${HIDDEN}'`) : shown.replace(/(?<=aes_..crypt\().*/i, `${HIDDEN})`);
}

/** What `hideSecrets` hides, less ordinary values of variables, and the secrets among a process's variables. */
export function secretsIn(conf: Record<string, string>, env: NodeJS.ProcessEnv): string[] {
  const given = Object.entries(conf).flatMap(([key, value]) => {
    const passwords = (value.match(CREDENTIALS) ?? []).map(found => found.slice(found.indexOf(":") + 1));
    const isMasked = hasSecretName(key) || (isSecret(key) && !ORDINARY_VALUE.test(value));
    return isMasked ? [value, ...passwords] : passwords;
  });
  return [...given, ...SECRET_VARIABLES.flatMap(name => env[name] ?? [])];
}

/** Takes known secrets out of text that a program has printed or thrown. */
export class SecretMask {
  readonly #forms = new Set<string>();
  readonly #encoding: "utf8" | "latin1";

  /** With `latin1`, each character of the text stands for one byte of UTF-8. */
  constructor(secrets: (string | undefined)[], encoding: "utf8" | "latin1" = "utf8") {
    this.#encoding = encoding;
    for (const secret of secrets) this.add(secret);
  }

  add(secret = ""): void {
    // Output is handled by lines, so each line of a private key is a secret of its own.
    for (const line of secret.split(/[\r\n]+/)) {
      if (line.trim().length < MIN_MASKED_LENGTH) continue;
      const plain = Buffer.from(line.trim()).toString();
      const quoted = [JSON.stringify(plain).slice(1, -1), plain.replaceAll("\\", "\\\\")];
      for (const form of [plain, ...quoted, encodeURIComponent(plain)]) {
        this.#forms.add(Buffer.from(form).toString(this.#encoding));
      }
    }
  }

  apply(text: string): string {
    let [masked, position] = ["", 0];
    for (const [start, end] of this.#spansIn(text)) {
      if (start >= position) masked += text.slice(position, start) + HIDDEN;
      position = Math.max(position, end);
    }
    return masked + text.slice(position);
  }

  /** How much of the start of a stream can be masked now, because no secret could run on from it into what follows. */
  settledLength(text: string): number {
    let settled = text.length;
    for (const form of this.#forms) {
      let start = text.indexOf(form[0], text.length - form.length + 1);
      while (start >= 0 && !form.startsWith(text.slice(start))) start = text.indexOf(form[0], start + 1);
      if (start >= 0) settled = Math.min(settled, start);
    }
    for (const [start, end] of this.#spansIn(text).reverse()) if (start < settled && settled < end) settled = start;
    return settled;
  }

  /** In order of their starts. They may overlap. */
  #spansIn(text: string): [start: number, end: number][] {
    const spans: [number, number][] = [];
    for (const form of this.#forms) {
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
        spans.push([start, start + form.length]);
      }
    }
    return spans.sort((a, b) => a[0] - b[0]);
  }
}
