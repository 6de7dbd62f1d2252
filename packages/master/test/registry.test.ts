import { expect, test } from "vitest";
import type { ApplicationSummary } from "#plan";
import { Registry, type RegistryEvent } from "../src/registry.ts";

function scenario({ remembered = [] as ApplicationSummary[], retainedApplications = 10 } = {}) {
  let nowMs = 0;
  const registry = new Registry({ silenceMs: 1000, driverGraceMs: 400, retainedApplications }, remembered, nowMs);
  const send = (event: RegistryEvent) => registry.handle(event, nowMs);
  const beat = (executor: string, more = {}) =>
    send({ type: "heartbeat", executor, draining: false, cachedBytes: 0, coresInUse: {}, ...more });
  return {
    registry,
    send,
    beat,
    join: (id: string, maxDrivers = 1) =>
      send({
        type: "executor-registered",
        executor: { id, address: `${id}:1`, cores: 2, memoryBytes: 1 },
        maxDrivers,
        draining: false,
      }),
    attach: (application: string) => send({ type: "driver-attached", application, name: application }),
    submit: (application: string) => send({ type: "submitted", application, name: application }),
    /** Lets time pass, in which only these executors send heartbeats. */
    pass(ms: number, ...beating: string[]) {
      for (const end = nowMs + ms; nowMs < end; ) {
        nowMs += 100;
        for (const id of beating) beat(id);
        send({ type: "tick" });
      }
    },
    stall: (ms: number) => (nowMs += ms),
    stateOf: (id: string) => (registry.executor(id) ?? registry.application(id))?.state,
  };
}

test("a silent executor is lost, and one that sends heartbeats is not", () => {
  const { join, pass, stateOf } = scenario();
  join("a");
  join("b");
  pass(900, "a");
  expect(stateOf("b")).toBe("alive");
  pass(100, "a");
  expect([stateOf("a"), stateOf("b")]).toEqual(["alive", "lost"]);
});

test("an identity that was lost stays lost", () => {
  const { join, send, beat, stateOf } = scenario();
  join("a");
  send({ type: "executor-disconnected", executor: "a" });
  expect([...join("a"), ...beat("a")]).toEqual([]);
  expect(stateOf("a")).toBe("lost");
});

test("a master that stood still blames no one for the silence, or for the connections that it broke", () => {
  const { join, send, stall, pass, stateOf } = scenario();
  join("a");
  join("b");
  stall(60_000);
  send({ type: "executor-disconnected", executor: "a" });
  send({ type: "executor-disconnected", executor: "b" });
  pass(500);
  join("a");
  pass(500, "a");
  expect([stateOf("a"), stateOf("b")]).toEqual(["alive", "lost"]);
});

test("an application's cores are the sum of the heartbeats, and go with a lost executor", () => {
  const { join, attach, beat, send, registry } = scenario();
  attach("app");
  expect(registry.application("app")).toMatchObject({ state: "waiting", reason: "The cluster has no executors." });
  for (const id of ["a", "b"]) {
    join(id);
    beat(id, { coresInUse: { app: 2 } });
  }
  expect(registry.application("app")).toMatchObject({ state: "running", coresInUse: 4 });
  send({ type: "executor-disconnected", executor: "a" });
  expect(registry.application("app")?.coresInUse).toBe(2);
});

test("a driver that stays away fails, but may wake up; a killed one may not", () => {
  const { join, attach, send, pass, stateOf } = scenario();
  join("a");
  attach("app");
  send({ type: "driver-disconnected", application: "app" });
  pass(300, "a");
  expect(stateOf("app")).toBe("running");
  pass(100, "a");
  expect(stateOf("app")).toBe("failed");
  attach("app");
  expect(stateOf("app")).toBe("running");
  send({ type: "kill", application: "app" });
  attach("app");
  expect(stateOf("app")).toBe("killed");
});

test("submitted applications are spread over executors, and wait their turn in order", () => {
  const { join, submit, send, registry } = scenario();
  join("a");
  join("b");
  for (const id of ["one", "two", "three", "four"]) submit(id);
  expect([registry.driversOn("a"), registry.driversOn("b")]).toEqual([["one"], ["two"]]);
  expect(registry.application("three")?.reason).toMatch("maxDrivers");
  send({ type: "driver-exited", application: "two", executor: "b", exitCode: 3 });
  expect(registry.application("two")).toMatchObject({ state: "failed", exitCode: 3 });
  expect(registry.driversOn("b")).toEqual(["three"]);
});

test("an executor that registers again has its cores counted once", () => {
  const { join, attach, send, registry } = scenario();
  attach("app");
  for (let times = 0; times < 2; times++) {
    join("a");
    send({ type: "heartbeat", executor: "a", draining: false, cachedBytes: 0, coresInUse: { app: 2 } });
  }
  expect(registry.application("app")?.coresInUse).toBe(2);
});

test("a draining executor is given no driver, and a submission is never taken twice", () => {
  const { join, beat, submit, stateOf } = scenario();
  join("a");
  beat("a", { draining: true });
  submit("app");
  expect(stateOf("app")).toBe("waiting");
  expect(submit("app")).toEqual([]);
});

test("a driver whose executor is lost fails, and is not started again", () => {
  const { join, submit, send, registry } = scenario();
  join("a");
  submit("app");
  join("b");
  send({ type: "executor-disconnected", executor: "a" });
  expect(registry.application("app")).toMatchObject({ state: "failed", reason: expect.stringMatching("was lost") });
  expect(registry.driversOn("b")).toEqual([]);
});

test("a restarted master keeps the applications whose drivers come back, and fails the rest", () => {
  const running = (id: string, executor?: string): ApplicationSummary => {
    const deployMode = executor ? "cluster" : "client";
    return { id, name: id, state: "running", deployMode, executor, coresInUse: 0, submittedMs: 0 };
  };
  const remembered = [running("on-a", "a"), running("on-b", "b"), running("back"), running("gone")];
  const { join, attach, pass, stateOf } = scenario({ remembered });
  join("a");
  attach("back");
  pass(1000, "a");
  expect(remembered.map(({ id }) => stateOf(id))).toEqual(["running", "failed", "running", "failed"]);
});

test("memory stays bounded: the applications and executors that ended longest ago are forgotten", () => {
  const { join, attach, send, pass, registry } = scenario({ retainedApplications: 2 });
  attach("long");
  for (let i = 0; i < 300; i++) {
    join(`e${i}`);
    send({ type: "executor-disconnected", executor: `e${i}` });
    attach(`app${i}`);
    pass(100);
    send({ type: "driver-left", application: `app${i}`, exitCode: 0 });
  }
  const commands = send({ type: "driver-left", application: "long", exitCode: 0 });
  expect(commands).toContainEqual({ type: "application-forgotten", application: "app298" });
  expect(registry.summary().applications.map(({ id }) => id)).toEqual(["long", "app299"]);
  expect(registry.summary().executors).toHaveLength(100);
});
