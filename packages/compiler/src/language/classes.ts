// What only a class's own text can name: `super`, and `#private` members. Nothing outside a class can give an object
// those members, so an instance that has any is compiled only if it never has to be made.
import type { Syntax } from "../program.ts";
import type { Attempt } from "../values/attempt.ts";
import { getterOf, prototypeValue } from "../values/captured.ts";
import { present } from "../values/conversions.ts";
import { assignCell, holdsCode, newCell } from "../values/storage.ts";
import { type Fields, type Known, type PrivateMember, read, type Site, type Value } from "../values/value.ts";
import { inherited } from "./members.ts";
import { lookUp } from "./patterns.ts";
import type { Evaluator, Scope } from "./scope.ts";

type PrivateName = Syntax<"PrivateIdentifier">;

/** The prototype of the class in whose text the scope lies. */
function homeOf(attempt: Attempt, { activation: { owner } }: Scope): Known {
  const find = (fn: object, program = attempt.program): object | undefined => program.classOf(fn)?.prototype;
  return prototypeValue(attempt, find(owner.example) ?? attempt.refuse("uses a part of another class"), owner, find);
}

/** `super[name]`. */
export function superMember(evaluator: Evaluator, site: Site, name: string, scope: Scope): Value {
  const attempt: Attempt = evaluator.attempt;
  const home = homeOf(attempt, scope);
  const { example } = scope.activation.owner;
  const statics = Object.values(Object.getOwnPropertyDescriptors(attempt.program.classOf(example)));
  const above: object | null = Object.getPrototypeOf(home.example);
  if (!above || scope.find("super") || statics.some(({ value, get }) => value === example || get === example))
    attempt.refuse("uses `super` outside the methods of an instance");
  const parent = prototypeValue(attempt, above, home, Object.getPrototypeOf);
  const getter = getterOf(attempt, parent, name);
  return getter
    ? evaluator.invoke(getter, lookUp(evaluator, "this", scope), [], site)
    : inherited(attempt, parent, name);
}

/** For an object whose constructor is running. */
export function addPrivate(
  attempt: Attempt,
  self: Fields,
  { name }: PrivateName,
  scope: Scope,
  member: PrivateMember,
): void {
  if (self.openIn !== attempt.code.body) attempt.refuse("adds a field in a branch of a constructor");
  (self.privates ??= []).push({ home: homeOf(attempt, scope).example, name, ...member });
}

export function addPrivateField(attempt: Attempt, self: Fields, key: PrivateName, scope: Scope, value: Value): void {
  if (holdsCode(value)) attempt.refuse("assigns a function or an iterator");
  addPrivate(attempt, self, key, scope, { cell: newCell(attempt, scope.siteOf(key), value) });
}

function privateOf(attempt: Attempt, given: Value, { name }: PrivateName, scope: Scope): PrivateMember {
  const [object, home] = [present(attempt, given), homeOf(attempt, scope).example];
  const found = object.kind === "fields" && object.privates?.find(each => each.home === home && each.name === name);
  return found || attempt.refuse("uses a private member of an object that it did not make", "private");
}

/** `object.#name`. */
export function privateMember(evaluator: Evaluator, object: Value, key: PrivateName, scope: Scope): Value {
  const { cell, method, getter } = privateOf(evaluator.attempt, object, key, scope);
  return cell ? read(cell) : (method ?? evaluator.invoke(getter!, object, [], scope.siteOf(key)));
}

/** `object.#name = value`. */
export function assignPrivate(attempt: Attempt, object: Value, key: PrivateName, scope: Scope, value: Value): void {
  const { cell } = privateOf(attempt, object, key, scope);
  assignCell(attempt, cell ?? attempt.refuse("assigns a private member that is no field", "private"), value);
}
