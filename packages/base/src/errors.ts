/**
 * A fault that the user can mend. Its message names the cause and the cure, so it is shown without a stack,
 * and a task that throws one is not tried again.
 */
export class HibanaError extends Error {
  override name = "HibanaError";
}
