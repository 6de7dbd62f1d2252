import type { JSX } from "preact";

/** For the heading of a job or a stage. */
export const QueryLink = ({ query, base }: { query?: number; base: string }): JSX.Element | null =>
  query === undefined ? null : (
    <>
      <a href={`${base}/queries/${query}`}>Query {query}</a> ·{" "}
    </>
  );
