// Which tables may be read and written. An old protocol's version stands for a list of features, and a new one names them.

import { HibanaError } from "#base";
import { type Field, holdsType, structOf } from "#schema";
import type { Protocol } from "./actions.ts";
import { CONSTRAINT_PREFIX, type Properties, propertyOf } from "./properties.ts";
import { notesIn } from "./schema.ts";

const [NAMING_READER, NAMING_WRITER] = [3, 7];

/** The writer's version that brought each of the features that are older than their names. */
const SINCE_WRITER: Record<string, number> = {
  appendOnly: 2,
  invariants: 2,
  checkConstraints: 3,
  changeDataFeed: 4,
  generatedColumns: 4,
  columnMapping: 5,
  identityColumns: 6,
};

/** A variant column is refused where the schema is read. */
const READABLE = [
  "columnMapping",
  "deletionVectors",
  "timestampNtz",
  "typeWidening",
  "typeWidening-preview",
  "v2Checkpoint",
  "vacuumProtocolCheck",
  "variantType",
  "variantType-preview",
  "variantShredding",
  "variantShredding-preview",
];

const WRITABLE = [
  ...READABLE,
  ...Object.keys(SINCE_WRITER),
  "allowColumnDefaults",
  "domainMetadata",
  "inCommitTimestamp",
];

export function featuresOf({
  minReaderVersion,
  minWriterVersion,
  readerFeatures = [],
  writerFeatures = [],
}: Protocol): string[] {
  const implied = Object.keys(SINCE_WRITER).filter(name => SINCE_WRITER[name] <= minWriterVersion);
  const ofReaders = minReaderVersion === 2 ? ["columnMapping"] : readerFeatures;
  return [...new Set([...(minWriterVersion < NAMING_WRITER ? implied : writerFeatures), ...ofReaders])];
}

export const lackedFeature = (
  root: string,
  verb: string,
  what: string,
  cure = "Use an engine that has it.",
): HibanaError => new HibanaError(`To ${verb} the Delta table ${root} takes ${what}, which hibana lacks. ${cure}`);

function refuseLacked(root: string, verb: string, needed: string[], had: string[]): void {
  const lacked = needed.filter(name => !had.includes(name));
  const cure = "Use an engine that has it, or have that engine drop it with ALTER TABLE … DROP FEATURE.";
  if (lacked.length > 0) throw lackedFeature(root, verb, `the table feature ${lacked.join(" and ")}`, cure);
}

export function checkReadable(root: string, { minReaderVersion, readerFeatures = [] }: Protocol): void {
  if (minReaderVersion > NAMING_READER) throw lackedFeature(root, "read", `reader version ${minReaderVersion}`);
  refuseLacked(root, "read", readerFeatures, READABLE);
}

export function checkWritable(root: string, protocol: Protocol): void {
  if (protocol.minWriterVersion > NAMING_WRITER)
    throw lackedFeature(root, "change", `writer version ${protocol.minWriterVersion}`);
  refuseLacked(root, "change", featuresOf(protocol), WRITABLE);
}

function featuresUsed(fields: Field[], properties: Properties): string[] {
  const notes = notesIn(fields);

  const used = {
    appendOnly: propertyOf(properties, "delta.appendOnly"),
    invariants: notes.includes("delta.invariants") || fields.some(({ nullable }) => !nullable),
    checkConstraints: Object.keys(properties).some(name => name.startsWith(CONSTRAINT_PREFIX)),
    changeDataFeed: propertyOf(properties, "delta.enableChangeDataFeed"),
    generatedColumns: notes.includes("delta.generationExpression"),
    columnMapping: propertyOf(properties, "delta.columnMapping.mode") !== "none",
    allowColumnDefaults: notes.includes("CURRENT_DEFAULT"),
    deletionVectors: propertyOf(properties, "delta.enableDeletionVectors"),
    inCommitTimestamp: propertyOf(properties, "delta.enableInCommitTimestamps"),
    timestampNtz: holdsType(structOf(fields), ({ kind }) => kind === "timestamp_ntz"),
  };
  return Object.entries(used).flatMap(([name, isUsed]) => (isUsed ? name : []));
}

/** The lowest protocol from `current` up that allows a table's columns and properties: `current` itself, if it does. */
export function protocolFor(fields: Field[], properties: Properties, current?: Protocol): Protocol {
  const base = current ?? { minReaderVersion: 1, minWriterVersion: 2 };
  const had = featuresOf(base);
  const added = featuresUsed(fields, properties).filter(name => !had.includes(name));
  const writer = Math.max(
    base.minWriterVersion,
    propertyOf(properties, "delta.minWriterVersion"),
    propertyOf(properties, "delta.minReaderVersion") === 2 ? SINCE_WRITER.columnMapping : 0,
    ...added.map(name => SINCE_WRITER[name] ?? NAMING_WRITER),
  );
  const ofReaders = [...had, ...added].filter(name => READABLE.includes(name));
  const reader = Math.max(
    base.minReaderVersion,
    propertyOf(properties, "delta.minReaderVersion"),
    ...ofReaders.map(name => (name === "columnMapping" ? 2 : NAMING_READER)),
  );
  if (added.length === 0 && reader === base.minReaderVersion && writer === base.minWriterVersion) return base;
  if (writer < NAMING_WRITER && reader < NAMING_READER) return { minReaderVersion: reader, minWriterVersion: writer };
  return {
    minReaderVersion: reader,
    minWriterVersion: Math.max(writer, NAMING_WRITER),
    readerFeatures: reader >= NAMING_READER ? ofReaders : undefined,
    writerFeatures: [...had, ...added],
  };
}
