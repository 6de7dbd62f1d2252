import type { JSX } from "preact";
import type { Finding } from "../../src/views/shapes.ts";
import { plural } from "../format.ts";
import { Notice } from "./basics.tsx";

const SHOWN_AT_FIRST = 6;

/** They come worst first. With `base`, each links to its stage. */
export function Findings({ findings, base }: { findings: Finding[]; base?: string }): JSX.Element {
  const notices = findings.map(({ kind, stage, title, evidence, advice }) => (
    <Notice key={`${kind} ${stage}`} tone="warn" title={title}>
      {base && <a href={`${base}/stages/${stage}`}>Stage {stage}.</a>} {evidence} <span class="faint">{advice}</span>
    </Notice>
  ));
  const lesser = notices.slice(SHOWN_AT_FIRST);
  return (
    <>
      {notices.slice(0, SHOWN_AT_FIRST)}
      {lesser.length > 0 && (
        <details>
          <summary>{plural(lesser.length, "lesser finding")}</summary>
          {lesser}
        </details>
      )}
    </>
  );
}
