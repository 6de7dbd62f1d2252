// A function travels as its text and the variables that it uses. Its text gives their names (function-syntax.ts), and
// V8's inspector their values. A slot runs a factory that makes a copy and binds those variables (factory-text.ts).
// Functions may share a variable, so the factories are written last, once all of them are known (sharing.ts).
// A class's text defines its methods, and only what has been added or replaced since is copied.

import { types } from "node:util";
import { VITE_IMPORT, VITE_IMPORT_META } from "#base";
import type { FunctionNode, Ref, ShippedNode } from "../format.ts";
import { type AnyFunction, constructorOf, isNative, isObject, ownValue, textOf } from "../reflection.ts";
import { isStandardGlobal } from "./built-ins.ts";
import { type FactoryRequest, factorySource } from "./factory-text.ts";
import { type ClassSyntax, type FreeName, type FunctionSyntax, syntaxOf } from "./function-syntax.ts";
import { type Graph, Refusal, type Visit } from "./graph.ts";
import type { FunctionInternals, Position, Scope } from "./inspector.ts";
import { thisOf } from "./lexical-this.ts";
import { describeLoader, importMetaOf, isLiveBinding, isRequire, type ModuleContext } from "./modules.ts";
import type { ObjectDescriber } from "./objects.ts";
import { addStandIn, membersNeeded } from "./pruning.ts";
import { scriptSyntax } from "./script-syntax.ts";
import { type Script, scriptById } from "./scripts.ts";
import { type ImportedMember, shareVariables, type Variable } from "./sharing.ts";
import { addGuarded, checkEnvironment, surroundingGlobal } from "./surroundings.ts";
import { isUninitialised } from "./uninitialised.ts";

export interface FunctionContext extends ModuleContext {
  objects: ObjectDescriber;
  passedEnv: Set<string>;
  /** Whether the walk is over what a program has changed in its packages. */
  isSetUp: boolean;
  /** Has a class or a prototype kept by slots, and gives its id. */
  useClass(value: object): string;
  isClass(fn: object): boolean;
}

/** A function that is being described. */
interface Subject {
  visit: Visit;
  syntax: FunctionSyntax;
  internals: FunctionInternals;
  script: Script;
  position: Position;
}

const PARTS = ["value", "get", "set"] as const;

const THIS_CURE = "Copy what it needs first, as in `const { k } = this`, or write the arrow inside the call.";

/** The prototypes that functions are made with have no members but these. */
function hasUsualPrototype(fn: object): boolean {
  const prototype = Object.getPrototypeOf(fn);
  const maker = prototype && ownValue(prototype, "constructor");
  return (
    typeof maker === "function" && isNative(maker) && maker.name.endsWith("Function") && maker.prototype === prototype
  );
}

/** Describes functions and classes that go by value: their text, their properties and the variables that they use. */
export class FunctionDescriber {
  readonly #context: FunctionContext;
  readonly #graph: Graph;
  readonly #unfinished: { node: FunctionNode; request: FactoryRequest; variables: Variable[] }[] = [];
  readonly #importedMembers: ImportedMember[] = [];
  /** The methods that a shipped class's text defines. */
  readonly #members = new Map<unknown, { owner: Visit; key: PropertyKey; part: (typeof PARTS)[number] }>();
  readonly #homeless: { visit: Visit; needs: string }[] = [];

  constructor(context: FunctionContext) {
    this.#context = context;
    this.#graph = context.graph;
  }

  describeBound(visit: Visit, { binding }: FunctionInternals): ShippedNode {
    const ref = (value: unknown, step: string): Ref => this.#graph.ref(value, visit, step);
    return {
      kind: "bound",
      target: ref(binding!.target, ""),
      receiver: ref(binding!.receiver, " -> this"),
      arguments: binding!.arguments.map((value, index) => ref(value, ` -> bound argument ${index + 1}`)),
      ...this.#context.objects.contents(visit, Object.keys(visit.value as object)),
    };
  }

  describe(visit: Visit, internals: FunctionInternals, position: Position): ShippedNode | undefined {
    const fn = visit.value as AnyFunction;
    const text = textOf(fn);
    const syntax = syntaxOf(text);
    if (!syntax)
      throw new Refusal("a function whose text does not parse on its own", visit, "Define it inside the task.");
    if (syntax.usesEval)
      throw new Refusal(
        "a function that calls eval",
        visit,
        "The variables that it needs cannot be known. Use `new Function`, and pass them in.",
      );
    if (syntax.needsHome) {
      this.#homeless.push({ visit, needs: syntax.needsHome });
      return undefined;
    }
    const subject: Subject = { visit, syntax, internals, position, script: scriptById(position.scriptId) };
    const isClass = this.#isClass(fn, syntax);
    const node = { kind: "function", isMethod: syntax.form === "method", parameters: [] as Ref[] } as FunctionNode;
    if (isClass) node.classId = this.#context.useClass(fn);
    // A slot keeps a class from one shipment to the next, so its text cannot depend on which variables are shared.
    const variables = this.#variables(subject).map(variable => ({ ...variable, inCell: isClass }));
    if (syntax.class) this.#describeClass(subject, syntax.class, node);
    this.#describeMembers(subject, node, isClass);
    const assignsGlobal = [...syntax.free].some(
      ([name, { assigned }]) => assigned && !variables.some(variable => variable.name === name),
    );
    const strict = syntax.canBeStrict && !Object.hasOwn(fn, "caller") && (subject.script.isModule || !assignsGlobal);
    this.#unfinished.push({
      node,
      variables,
      request: { text, syntax, captures: variables, strict, url: subject.script.url, position },
    });
    return node;
  }

  #isClass(fn: AnyFunction, syntax: FunctionSyntax): boolean {
    if (syntax.form !== "function" || types.isGeneratorFunction(fn)) return syntax.form === "class";
    const prototype = ownValue(fn, "prototype");
    return (
      isObject(prototype) &&
      (syntax.ownThis.uses.length > 0 || this.#context.isClass(fn) || !isUntouched(prototype, fn))
    );
  }

  #describeClass({ visit, internals }: Subject, syntax: ClassSyntax, node: FunctionNode): void {
    const fn = visit.value as AnyFunction;
    const ref = (value: unknown, step: string): Ref => this.#graph.ref(value, visit, step);
    if (syntax.parent)
      node.parameters.push(ref(hasUsualPrototype(fn) ? null : Object.getPrototypeOf(fn), " -> its parent class"));
    for (const { methodText, variable = "" } of syntax.computedKeys) {
      const scope = internals.scopes.find(candidate => variable in candidate.object);
      if (methodText === undefined && !scope) {
        throw new Refusal(
          "a class with a field whose name is computed",
          visit,
          "Assign that field in the constructor.",
        );
      }
      const holdsMethod = (owner: object) => (key: PropertyKey) =>
        partsOf(owner, key).some(([, part]) => textOf(part) === methodText);
      const keys = [fn.prototype, fn].flatMap(owner => Reflect.ownKeys(owner).filter(holdsMethod(owner)));
      node.parameters.push(ref(scope ? scope.object[variable] : (keys[0] ?? Symbol()), " -> a computed key"));
    }
    if (syntax.privateStatics.length > 0) {
      node.privateStatics = syntax.privateStatics.map(name => ref(internals.privateField(name), `.${name}`));
    }
  }

  /** Splits an object's keys into those that the class's text defines and those that have to be copied. */
  #splitKeys(
    owner: Visit,
    keys: PropertyKey[],
    syntax: ClassSyntax | undefined,
  ): { keptKeys: Ref[]; copied: PropertyKey[] } {
    const keptKeys: Ref[] = [];
    const copied = keys.filter(key => {
      const parts = partsOf(owner.value as object, key);
      const isNamedSo = (part: object): boolean =>
        typeof key === "symbol" || String(ownValue(part, "name")).endsWith(String(key));
      if (parts.length === 0 || !parts.every(([, part]) => syntax?.methodTexts.has(textOf(part)) && isNamedSo(part)))
        return true;
      for (const [part, method] of parts) this.#members.set(method, { owner, key, part });
      keptKeys.push(this.#graph.ref(key, owner, ""));
      return false;
    });
    return { keptKeys, copied };
  }

  #describeMembers({ visit, syntax }: Subject, node: FunctionNode, isClass: boolean): void {
    const fn = visit.value as AnyFunction;
    const prototype = ownValue(fn, "prototype");
    const ownsPrototype = isObject(prototype) && (syntax.form === "class" || constructorOf(prototype) === fn);
    const isMadeRight = (key: PropertyKey): boolean => {
      if (key === "prototype") return ownsPrototype || types.isGeneratorFunction(fn);
      if (key === "name") return syntax.form === "arrow" && ownValue(fn, key) === "";
      return (
        key === "arguments" ||
        key === "caller" ||
        (key === "length" &&
          typeof ownValue(fn, key) === "number" &&
          !Object.getOwnPropertyDescriptor(fn, key)!.writable)
      );
    };
    const { keptKeys, copied } = this.#splitKeys(
      visit,
      Reflect.ownKeys(fn).filter(key => !isMadeRight(key)),
      syntax.class,
    );
    Object.assign(node, this.#context.objects.contents(visit, copied));
    if (isClass) node.keptKeys = keptKeys;
    if (!syntax.class?.parent && !hasUsualPrototype(fn))
      node.prototype = this.#graph.ref(Object.getPrototypeOf(fn), visit, " -> its prototype");
    if (ownsPrototype && isClass) this.#graph.ref(prototype, visit, ".prototype");
  }

  /** Describes the `prototype` of a function that goes by value. */
  describePrototype(visit: Visit, maker: AnyFunction): ShippedNode {
    const prototype = visit.value as object;
    const syntax = syntaxOf(textOf(maker));
    const keys = Reflect.ownKeys(prototype).filter(key => key !== "constructor");
    const { keptKeys, copied } = this.#splitKeys(visit, keys, syntax?.class);
    const parent = Object.getPrototypeOf(prototype);
    const isMadeRight = syntax?.class?.parent
      ? parent === Object.getPrototypeOf(maker).prototype
      : parent === Object.prototype;
    return {
      kind: "prototype",
      of: this.#graph.ref(
        maker,
        visit,
        visit.step === " -> its prototype" ? ` -> class ${maker.name}` : ".constructor",
      ),
      keptKeys,
      classId: syntax && this.#isClass(maker, syntax) ? this.#context.useClass(prototype) : undefined,
      prototype: isMadeRight ? undefined : this.#graph.ref(parent, visit, " -> its prototype"),
      ...this.#context.objects.contents(visit, copied),
    };
  }

  #variables(subject: Subject): Variable[] {
    const { free, self } = subject.syntax;
    const names = self && this.#namesAnother(subject, self) ? [...free, [self.name, self.references] as const] : free;
    return Array.from(names, ([name, references]) => this.#variable(subject, name, references)).filter(
      variable => variable !== undefined,
    );
  }

  /** Whether a function's own name means a variable that now holds something else, as after `fib = memoize(fib)`. */
  #namesAnother({ visit, internals, script, position }: Subject, self: NonNullable<FunctionSyntax["self"]>): boolean {
    if (self.references.uses.length === 0) return false;
    const scope = internals.scopes.find(candidate => self.name in candidate.object);
    if (!scope) return false;
    if (self.references.assigned) return true;
    if (Object.getOwnPropertyDescriptor(scope.object, self.name)?.value === visit.value) return false;
    return scriptSyntax(script)?.functionAt(position)?.type === "FunctionDeclaration";
  }

  #variable(subject: Subject, name: string, references: FreeName): Variable | undefined {
    const { visit, script, position } = subject;
    const found = this.#lookUp(subject, name);
    const value = found ? found.value : surroundingGlobal(name);
    if (!script.packageFolder && !references.assigned) {
      const { passedEnv } = this.#context;
      checkEnvironment(value, references, passedEnv, visit);
      const ref = addGuarded(this.#graph, visit, value, references, passedEnv)?.index;
      // It has no `value`, so that nothing takes it for the real object.
      if (ref !== undefined)
        return { name, references, inCell: false, user: visit, script, position, scopes: [], value: undefined, ref };
    }
    if (!found) return undefined;
    const ref = this.#refOf(subject, name, references, value);
    return { name, references, inCell: false, user: visit, script, position, scopes: found.scopes, value, ref };
  }

  /** Gives nothing for a name that is left to the slot's own globals. */
  #lookUp(
    { visit, internals, script, position }: Subject,
    name: string,
  ): { value: unknown; scopes: Scope[] } | undefined {
    if (name === "import") return { value: undefined, scopes: [] };
    if (name === "import.meta" || name === VITE_IMPORT_META) return { value: importMetaOf(script), scopes: [] };
    if (name === "this") {
      const receiver = thisOf(visit.value as object, visit.holder);
      if (!receiver) throw new Refusal("an arrow function whose `this` cannot be read", visit, THIS_CURE);
      return { ...receiver, scopes: [] };
    }
    const depth = internals.scopes.findIndex(scope => name in scope.object);
    if (depth < 0) return isStandardGlobal(name) ? undefined : { value: Reflect.get(globalThis, name), scopes: [] };
    const scopes = internals.scopes.slice(depth);
    try {
      const value = scopes[0].object[name];
      if (value !== undefined || !isUninitialised(name, script, position)) return { value, scopes };
    } catch (error) {
      if ((error as Error).name !== "ReferenceError") throw error;
    }
    throw new Refusal(
      "a variable that is not initialised yet",
      { from: visit, step: ` -> ${name}` },
      "Move its declaration above the action.",
    );
  }

  #refOf({ visit, script }: Subject, name: string, references: FreeName, value: unknown): Ref {
    const step = ` -> ${name}`;
    if (name === "import" || name === VITE_IMPORT || isRequire(value)) {
      return this.#graph.add(describeLoader(this.#context, visit, script, references.specifiers, value), visit, step)
        .index;
    }
    const members = membersNeeded(name, value, references);
    if (!members) return this.#graph.ref(value, visit, step);
    for (const [member, field] of name === "this" ? [] : members) {
      if (isLiveBinding(value as object, member))
        this.#importedMembers.push({ user: visit, name: member, value: field.value });
    }
    return addStandIn(this.#graph, visit, name, value as object, members).index;
  }

  /** Once every function is known, decides which variables they share and writes their factories. */
  finish(): void {
    for (const { visit, needs } of this.#homeless) {
      const member = this.#members.get(visit.value);
      if (!member) {
        const cure =
          needs === "super"
            ? "Use a class, or call the method on its object: `x => object.method(x)`."
            : `Copy what it needs first, as in \`const k = this.${needs}\`.`;
        throw new Refusal(`a function that uses \`${needs}\` apart from its class`, visit, cure);
      }
      visit.node = {
        kind: "member",
        of: member.owner.index,
        key: this.#graph.ref(member.key, visit, ""),
        part: member.part,
      };
    }
    const variables = this.#unfinished.flatMap(unfinished => unfinished.variables);
    // A few members stand in for an object only if nothing else needs all of it, since the two could come to differ.
    for (const variable of variables) {
      if (!isRequire(variable.value)) variable.ref = this.#graph.find(variable.value)?.index ?? variable.ref;
    }
    shareVariables(this.#graph, variables, this.#importedMembers, this.#context.isSetUp);
    for (const { node, request, variables } of this.#unfinished) {
      node.source = factorySource(request);
      node.variables = variables.map(variable => variable.ref);
    }
  }
}

function isUntouched(prototype: object, fn: object): boolean {
  return (
    constructorOf(prototype) === fn &&
    Reflect.ownKeys(prototype).length === 1 &&
    Object.getPrototypeOf(Object.getPrototypeOf(prototype) ?? prototype) === null
  );
}

/** The functions that a property holds: its value, or its getter and setter. */
function partsOf(owner: object, key: PropertyKey): [part: (typeof PARTS)[number], fn: object][] {
  const field = Object.getOwnPropertyDescriptor(owner, key)!;
  return PARTS.filter(part => typeof field[part] === "function").map(part => [part, field[part]]);
}
