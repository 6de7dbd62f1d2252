import { describeRecord } from "#base";
import type { ErrorReport } from "#plan";

const MAX_TEXT_LENGTH = 16_000;
const MAX_CAUSES = 4;

function trimmed(text: string): string {
  const half = MAX_TEXT_LENGTH / 2;
  // The end is kept too: a stack's frames come after its message.
  return text.length <= MAX_TEXT_LENGTH ? text : `${text.slice(0, half)} … ${text.slice(-half)}`;
}

function isErrorLike(value: unknown): value is NodeJS.ErrnoException {
  return typeof (value as Error | undefined)?.message === "string";
}

/** `fetch` and many clients say what went wrong only in an error's cause. */
function withCauses(error: Error): string {
  let message = error.message;
  let cause = error.cause;
  for (let depth = 0; depth < MAX_CAUSES && isErrorLike(cause); depth++, cause = cause.cause) {
    const text = cause.message || cause.code;
    if (text && !message.includes(text)) message += `: ${text}`;
  }
  return message;
}

/** Plain, bounded data about whatever a task threw. */
export function reportError(thrown: unknown): ErrorReport {
  try {
    if (!isErrorLike(thrown)) {
      return { name: "Error", message: typeof thrown === "string" ? trimmed(thrown) : describeRecord(thrown) };
    }
    const { name = "Error", stack, code } = thrown;
    return {
      name: trimmed(String(name)),
      message: trimmed(withCauses(thrown)),
      stack: typeof stack === "string" ? trimmed(stack) : undefined,
      code: typeof code === "string" ? trimmed(code) : undefined,
    };
  } catch {
    return { name: "Error", message: "The task threw a value that cannot be read." };
  }
}
