import type { QueryEvent, QueryId, QueryLabels, QueryProgress } from "#plan";

export interface QueryState extends QueryLabels, QueryProgress {
  id: QueryId;
  startedMs: number;
}

export function applyQueryEvent(queries: Record<QueryId, QueryState>, event: QueryEvent & { timeMs: number }): void {
  if (event.type === "query-started") {
    const { query: id, label, callSite, description, calls, timeMs: startedMs } = event;
    const progress: QueryProgress = { status: "running", jobs: [], parts: [], omittedParts: 0 };
    queries[id] = { id, label, callSite, description, calls, startedMs, ...progress };
    return;
  }
  const { status, endedMs, error, jobs, omittedParts } = event;
  const query = queries[event.query];
  if (!query) return;
  const parts = new Map([...query.parts, ...event.parts].map(part => [part.id, part]));
  Object.assign(query, { status, endedMs, error, jobs, omittedParts });
  query.parts = [...parts.values()].sort((a, b) => a.id - b.id);
}
