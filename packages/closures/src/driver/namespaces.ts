import vm from "node:vm";
import { IS_MAIN_REALM, loadedNamespace } from "#base";
import { instancesOf, parsedScripts } from "./inspector.ts";
import { fileOf } from "./scripts.ts";

let listed: { scripts: number; byFile: Map<string | undefined, vm.Module> } | undefined;

/** The ES modules that a test runner has loaded in this realm. It keeps them to itself, so they are found in the heap. */
function modulesOfRealm(): Map<string | undefined, vm.Module> {
  if (listed?.scripts === parsedScripts.size) return listed.byFile;
  const all = vm.SourceTextModule ? (instancesOf(vm.SourceTextModule.prototype) as vm.Module[]) : [];
  const own = all.filter(
    ({ context, status }) => status === "evaluated" && context && vm.runInContext("Object", context) === Object,
  );
  listed = { scripts: parsedScripts.size, byFile: new Map(own.map(module => [fileOf(module.identifier), module])) };
  return listed.byFile;
}

/** The namespace of a loaded ES module. There is none if only another realm has loaded it. */
export function namespaceOf(file: string): unknown {
  return IS_MAIN_REALM ? loadedNamespace(file) : (listed?.byFile.get(file) ?? modulesOfRealm().get(file))?.namespace;
}
