import { TASK_COLUMN } from "#plan";
import type { OutputLine } from "../application-folder.ts";
import type { JobState, StageState } from "../model/state.ts";
import type { Source } from "../source.ts";
import { applicationView, jobView } from "../views/jobs.ts";
import { failureOf, logsView } from "../views/logs.ts";
import { queriesView, queryView } from "../views/queries.ts";
import type { ApplicationView, ClusterView, SettingsView, StorageView } from "../views/shapes.ts";
import { stageView, type TaskQuery, tasksView } from "../views/stages.ts";
import { Subject } from "../views/subject.ts";
import { Refusal } from "./refusal.ts";

const MAX_TASKS_PER_PAGE = 10_000;

interface Call {
  source: Source;
  subject: Subject;
  /** The number in the path, if it has one. */
  id: number;
  query: URLSearchParams;
}

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Refusal(404, `There is no ${what}, or it is no longer remembered.`);
  return value;
}

const jobOf = ({ subject, id }: Call): JobState => found(subject.state.jobs[id], `job ${id}`);
const stageOf = ({ subject, id }: Call): StageState => found(subject.state.stages[id], `stage ${id}`);
const outputOf = async ({ source, subject }: Call): Promise<OutputLine[] | undefined> =>
  source.driverOutput?.(subject.head.application.id);

function taskQuery(query: URLSearchParams): TaskQuery {
  const whole = (name: string, fallback: number, max: number): number => {
    const given = query.get(name) ?? String(fallback);
    if (/^\d+$/.test(given) && Number(given) <= max) return Number(given);
    throw new Refusal(400, `${name} must be a whole number from 0 to ${max}.`);
  };
  const [, minus, sort] = /^(-?)(.*)$/s.exec(query.get("sort") ?? "partition")!;
  if (!Object.hasOwn(TASK_COLUMN, sort)) {
    throw new Refusal(400, `sort must be one of ${Object.keys(TASK_COLUMN).join(", ")}, with "-" for descending.`);
  }
  const limit = whole("limit", 100, MAX_TASKS_PER_PAGE);
  return { sort: sort as TaskQuery["sort"], descending: minus === "-", offset: whole("offset", 0, 2 ** 31), limit };
}

function cancel(call: Call): object {
  const { source, subject, id } = call;
  if (!source.cancelJob || !subject.isLive || jobOf(call).status !== "running") {
    throw new Refusal(409, `Job ${id} is not running.`);
  }
  if (source.cancelJob(subject.head.application.id, id)) return { cancelling: id };
  throw new Refusal(503, "The job's driver is not connected. Try again in a moment.");
}

/** By method and the path below /applications/ID, with N for a number. */
const APPLICATION_ROUTES: Record<string, (call: Call) => object | Promise<object>> = {
  "GET ": async (call): Promise<ApplicationView> => {
    const { subject } = call;
    const hasFailed = subject.head.application.state === "failed";
    return { ...applicationView(subject), failure: hasFailed ? failureOf(subject, await outputOf(call)) : undefined };
  },
  "GET /jobs/N": call => jobView(call.subject, jobOf(call), call.source.cancelJob !== undefined),
  "POST /jobs/N/cancel": cancel,
  "GET /stages/N": call => stageView(call.subject, stageOf(call)),
  "GET /stages/N/tasks": call => tasksView(call.subject, stageOf(call), taskQuery(call.query)),
  "GET /queries": ({ subject }) => queriesView(subject),
  "GET /queries/N": ({ subject, id }) => queryView(subject, found(subject.state.queries[id], `query ${id}`)),
  "GET /storage": ({ subject: { head, state } }): StorageView => ({ ...head, rdds: Object.values(state.caches) }),
  "GET /settings": ({ subject: { head, state } }): SettingsView => {
    return { ...head, version: state.version, settings: state.settings };
  },
  "GET /logs": async call => logsView(call.subject, await outputOf(call)),
};

function clusterView(source: Source): ClusterView {
  const { kind, title } = source;
  return { kind, title, nowMs: Date.now(), executors: source.executors(), applications: source.applications() };
}

/** `path` is what follows /api/v1. */
export async function answerApi(source: Source, method: string, path: string, query: URLSearchParams): Promise<object> {
  if (method === "GET" && path === "/cluster") return clusterView(source);
  if (method === "GET" && path === "/applications") return source.applications();
  const [, application, rest = "?"] = /^\/applications\/([^/]+)(.*)$/.exec(path) ?? [];
  const shape = rest.replace(/\d+/, "N");
  const route = APPLICATION_ROUTES[`${method} ${shape}`];
  if (!route) {
    const other = Object.keys(APPLICATION_ROUTES).find(key => key.split(" ")[1] === shape);
    throw other ? new Refusal(405, `Use ${other.split(" ")[0]}.`) : new Refusal(404, "The API has no such path.");
  }
  const subject = new Subject(source, found(source.application(application), `application ${application}`));
  return route({ source, subject, id: Number(/\d+/.exec(rest)), query });
}
