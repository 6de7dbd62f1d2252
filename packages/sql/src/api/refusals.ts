// What PySpark has and hibana lacks. Using one says so, where it would otherwise be "not a function".
import { sparkError } from "#schema";

/** `cures` has what to do instead, for names that are set apart by spaces. */
export function refuseMembers(owner: { prototype: object }, cures: Record<string, string>): void {
  for (const [names, cure] of Object.entries(cures)) {
    for (const name of names.split(" ").filter(name => !(name in owner.prototype))) {
      Object.defineProperty(owner.prototype, name, {
        get() {
          throw sparkError("UNSUPPORTED_CALL.WITHOUT_SUGGESTION", `hibana has no ${name}. ${cure}`);
        },
      });
    }
  }
}
