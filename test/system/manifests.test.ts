import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { VERSION } from "#base";
import * as settings from "#settings";
import { ROOT } from "../support/cluster.mjs";

const KNOWN_VARIABLES = [
  settings.CONNECTION_SETTINGS,
  settings.DAEMON_SETTINGS,
  settings.MASTER_SETTINGS,
  settings.EXECUTOR_SETTINGS,
]
  .flatMap(table => Object.values<settings.Setting>(table))
  .map(({ env }) => env);

const variablesIn = (text: string) => [...new Set(text.match(/\bHIBANA_\w+/g))];

test("compose.yaml meets the Compose schema, and publishes ports on loopback alone", () => {
  const resolved = execFileSync("docker-compose", ["config"], { cwd: path.join(ROOT, "docker"), encoding: "utf8" });
  const { master, executor, connect } = parse(resolved).services;
  expect(master.ports).toEqual([expect.stringMatching(/^127\.0\.0\.1:/), expect.stringMatching(/^127\.0\.0\.1:/)]);
  expect(connect.ports).toEqual([expect.stringMatching(/^127\.0\.0\.1:/)]);
  expect(executor.ports).toBeUndefined();
  expect(KNOWN_VARIABLES).toEqual(expect.arrayContaining(variablesIn(resolved)));
});

test("the Kubernetes manifests build with kustomize, and meet the API's schemas", async () => {
  const copy = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-deploy-"));
  onTestFinished(() => fs.rmSync(copy, { recursive: true }));
  fs.cpSync(path.join(ROOT, "deploy"), copy, { recursive: true });
  fs.writeFileSync(path.join(copy, "token"), "for-this-test");
  const examples = ["job", "autoscaler"].map(name => fs.readFileSync(path.join(copy, `examples/${name}.yaml`), "utf8"));
  const text = [execFileSync("kubectl", ["kustomize", copy], { encoding: "utf8" }), ...examples].join("\n---\n");

  const objects = parseAllDocuments(text).map(document => document.toJS());
  for (const object of objects) {
    const { [object.kind]: Model } = await import(
      /* @vite-ignore */ `kubernetes-models/${object.apiVersion}/${object.kind}`
    );
    expect(() => new Model(object).validate(), `${object.kind} ${object.metadata.name}`).not.toThrow();
  }
  const kinds = ["Secret", "Service", "StatefulSet", "Deployment", "NetworkPolicy", "Job", "HorizontalPodAutoscaler"];
  expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(kinds));
  const [service, master] = ["Service", "StatefulSet"].map(wanted =>
    objects.find(({ kind, metadata }) => kind === wanted && metadata.name === "hibana-master"),
  );
  const { value } = master.spec.template.spec.containers[0].env.find(({ name }: any) => name === "HIBANA_UI_HOSTS");
  const { name, namespace } = service.metadata;
  const hosts = settings.MASTER_SETTINGS["hibana.ui.hosts"].type.parse(value.replaceAll("$(NAMESPACE)", namespace));
  expect(hosts).toEqual(expect.arrayContaining([name, `${name}.${namespace}.svc`]));
  expect(new Set(text.match(/(?<=image: ).*/g))).toEqual(new Set([`hibana:${VERSION}`]));
  expect(KNOWN_VARIABLES).toEqual(expect.arrayContaining(variablesIn(text)));
});
