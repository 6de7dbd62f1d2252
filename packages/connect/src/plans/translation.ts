// A client sends a DataFrame's whole plan with every request. But a DataFrame's cache, its list of files and its
// random numbers belong to one object on the server. So a session keeps what it has translated, by the digest of each
// relation, which covers the plan id that tells one of the client's DataFrames from another.
import { createHash } from "node:crypto";
import { remembered } from "#base";
import { fail } from "#schema";
import { Column, type DataFrame, type Observation } from "#sql";
import { invalid } from "../errors.ts";
import type { RelationMessage } from "../wire.ts";
import type { Notes, Plan, PlanScope } from "./contract.ts";
import { expressionOf } from "./expressions.ts";
import { relationOf } from "./relations.ts";

const MAX_KEPT_BYTES = 256 * 2 ** 20;
/** What a relation counts for beside its rows, so that a session keeps about 4,000. */
const RELATION_BYTES = 64 * 2 ** 10;

interface Translated {
  digest: string;
  id: string | undefined;
  frame: DataFrame;
  notes: Notes;
  inputs: Translated[];
}

const digests = new WeakMap<object, string>();

const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("base64");

/** Equal only for equal parts of a message. Bytes, and the relations within it, stand as their digests. */
function textOf(value: unknown): string {
  if (value instanceof Uint8Array) return `<${sha256(value)}`;
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0," : `${value},`;
  let text = "{";
  for (const [key, part] of Object.entries(value)) {
    const isRelation = typeof part?.relType === "string" && "common" in part;
    text += textOf(key) + textOf(isRelation ? digestOf(part) : part);
  }
  return `${text}}`;
}

const digestOf = (message: RelationMessage): string => remembered(digests, message, () => sha256(textOf(message)));

/** The relation and those that it reads, each once, as far as `enters` allows. */
function treeOf(root: Translated, enters: (each: Translated) => boolean = () => true): Translated[] {
  const tree = new Set([root]);
  for (const each of tree) if (enters(each)) for (const input of each.inputs) tree.add(input);
  return [...tree];
}

/** One large table does not push out all the rest. */
const weightOf = ({ notes }: Translated): number => Math.min(RELATION_BYTES + (notes.bytes ?? 0), MAX_KEPT_BYTES / 4);

/** One session's translations. */
export class Translations {
  readonly #scope: PlanScope;
  /** The one that was used longest ago comes first. */
  readonly #kept = new Map<string, Translated>();
  #keptBytes = 0;

  constructor(scope: PlanScope) {
    this.#scope = scope;
  }

  /** For one request. `observed` gives the observations among what it has translated. */
  begin(): Plan & { observed(): Observation[] } {
    const byId = new Map<string, Translated>();
    const references = new Map<string, RelationMessage>();
    const used = new Set<Translated>();
    let open: Pick<Translated, "notes" | "inputs"> = { notes: {}, inputs: [] };

    const translate = (message: RelationMessage, digest: string): Translated => {
      const outer = open;
      const own = (open = { notes: {}, inputs: [] });
      try {
        return { digest, id: message.common?.planId, frame: relationOf(message, plan), ...own };
      } finally {
        open = outer;
      }
    };
    const use = (translated: Translated): DataFrame => {
      open.inputs.push(translated);
      for (const each of treeOf(translated, each => !used.has(each))) {
        used.add(each);
        if (each.id === undefined) continue;
        if (!byId.has(each.id)) byId.set(each.id, each);
        this.#keep(each);
      }
      return translated.frame;
    };
    const frame = (message: RelationMessage): DataFrame => {
      const digest = digestOf(message ?? invalid("The request lacks a relation."));
      return use(this.#current(digest, used) ?? translate(message, digest));
    };
    const plan: ReturnType<Translations["begin"]> = {
      ...this.#scope,
      frame,
      frameWithId(id) {
        // Its columns are told by the very DataFrame that they came from.
        if (byId.has(id)) return use(byId.get(id)!);
        if (references.has(id)) return frame(references.get(id)!);
        return fail(
          "CANNOT_RESOLVE_DATAFRAME_COLUMN",
          "A column was taken from a DataFrame that is no part of this query. Use col(name).",
        );
      },
      addReferences(messages) {
        for (const message of messages) references.set(String(message.common?.planId), message);
      },
      expression: message => expressionOf(message, plan),
      column: message => new Column(expressionOf(message, plan)),
      get notes() {
        return open.notes;
      },
      observed: () => [...used].flatMap(({ notes }) => notes.observation ?? []),
    };
    return plan;
  }

  #current(digest: string, used: Set<Translated>): Translated | undefined {
    const kept = this.#kept.get(digest);
    if (!kept) return undefined;
    // What is cached stays as it was computed.
    const isSettled = (each: Translated): boolean => used.has(each) || each.frame.is_cached;
    const tree = treeOf(kept, each => !isSettled(each));
    return tree.every(each => isSettled(each) || (each.notes.isCurrent?.() ?? true)) ? kept : undefined;
  }

  #keep(translated: Translated): void {
    // An earlier translation, which a cached DataFrame still holds, must not hide the cache of a later one.
    if (this.#kept.get(translated.digest)?.frame.is_cached) return;
    this.#forget(translated.digest);
    for (const [digest, { frame }] of this.#kept) {
      if (this.#keptBytes <= MAX_KEPT_BYTES) break;
      if (!frame.is_cached) this.#forget(digest);
    }
    this.#kept.set(translated.digest, translated);
    this.#keptBytes += weightOf(translated);
  }

  #forget(digest: string): void {
    const kept = this.#kept.get(digest);
    if (kept) this.#keptBytes -= weightOf(kept);
    this.#kept.delete(digest);
  }
}
