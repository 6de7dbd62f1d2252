import { slowestStep } from "#plan";
import type { QueryState } from "../model/queries.ts";
import { findingsOf } from "./findings.ts";
import { firstLineOf, summarizeJob, summarizeStage } from "./jobs.ts";
import type { QueriesView, QuerySummary, QueryView } from "./query-shapes.ts";
import type { Subject } from "./subject.ts";

const MAX_EXCERPT_LENGTH = 160;

function excerptOf({ calls }: QueryState): string {
  const text = calls.map(call => call.text?.trim().replace(/\s+/g, " ") ?? call.method).join(" → ");
  return text.length > MAX_EXCERPT_LENGTH ? `${text.slice(0, MAX_EXCERPT_LENGTH - 1)}…` : text;
}

function summarize(subject: Subject, query: QueryState): QuerySummary {
  const { id, label, callSite, description, jobs, parts, startedMs } = query;
  // The last stage of `df.rdd` runs in the job that uses it.
  const isResumed = query.status === "succeeded" && jobs.some(job => subject.state.jobs[job]?.status === "running");
  const timing = subject.timing(isResumed ? { status: "running", startedMs } : query, false);
  const failure = query.status === "failed" ? firstLineOf(query.error) : undefined;
  const labels = { label, callSite, description, excerpt: excerptOf(query) };
  return { id, ...labels, ...timing, failure, jobs: jobs.length, slowestStep: slowestStep(parts) };
}

export function queriesView(subject: Subject): QueriesView {
  return { ...subject.head, queries: Object.values(subject.state.queries).map(query => summarize(subject, query)) };
}

export function queryView(subject: Subject, query: QueryState): QueryView {
  const { state } = subject;
  const { calls, error, parts, omittedParts } = query;
  const stages = [...new Set(parts.flatMap(part => part.stages))].flatMap(id => state.stages[id] ?? []);
  return {
    ...subject.head,
    query: summarize(subject, query),
    calls,
    error,
    parts,
    omittedParts,
    jobs: query.jobs.flatMap(id => (state.jobs[id] ? summarizeJob(subject, state.jobs[id]) : [])),
    stages: stages.map(stage => summarizeStage(subject, stage)),
    findings: findingsOf(subject, stages),
  };
}
