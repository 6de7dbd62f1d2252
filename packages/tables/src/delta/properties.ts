// The table properties that steer how a table is kept, with Delta's defaults.

import { HibanaError } from "#base";
import { MS_PER_DAY } from "#schema";

export type Properties = Record<string, string>;

const SECOND_MS = 1000;
export const HOUR_MS: number = 3600 * SECOND_MS;

const UNIT_MS: Record<string, number> = {
  millisecond: 1,
  second: SECOND_MS,
  minute: 60 * SECOND_MS,
  hour: HOUR_MS,
  day: MS_PER_DAY,
  week: 7 * MS_PER_DAY,
};

interface Kind<T> {
  wanted: string;
  parse(text: string): T | undefined;
}

const FLAG: Kind<boolean> = {
  wanted: "true or false",
  parse: text => (/^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined),
};

const atLeast = (least: number): Kind<number> => ({
  wanted: `a whole number from ${least} up`,
  parse: text => (/^-?\d+$/.test(text) && Number(text) >= least ? Number(text) : undefined),
});

const oneOf = <T extends string>(...choices: T[]): Kind<T> => ({
  wanted: `one of ${choices.join(", ")}`,
  parse: text => choices.find(choice => choice.toLowerCase() === text.toLowerCase()),
});

const DURATION: Kind<number> = {
  wanted: "a time such as 'interval 7 days'",
  parse(text) {
    const spans = text.toLowerCase().replace(/^\s*interval\s/, "");
    if (!/^(\s*\d+\s+[a-z]+)+\s*$/.test(spans)) return undefined;
    const parts = Array.from(spans.matchAll(/(\d+)\s+([a-z]+?)s?\b/g), ([, count, unit]) => +count * UNIT_MS[unit]);
    const total = parts.reduce((sum, part) => sum + part);
    return Number.isNaN(total) ? undefined : total;
  },
};

const known = <T>(kind: Kind<T>, otherwise: T): Kind<T> & { otherwise: T } => ({ ...kind, otherwise });

const PROPERTIES = {
  "delta.appendOnly": known(FLAG, false),
  "delta.checkpoint.writeStatsAsJson": known(FLAG, true),
  "delta.checkpoint.writeStatsAsStruct": known(FLAG, false),
  "delta.checkpointInterval": known(atLeast(1), 10),
  "delta.columnMapping.maxColumnId": known(atLeast(0), 0),
  "delta.columnMapping.mode": known(oneOf("none", "name", "id"), "none"),
  "delta.dataSkippingNumIndexedCols": known(atLeast(-1), 32),
  "delta.deletedFileRetentionDuration": known(DURATION, 7 * MS_PER_DAY),
  "delta.enableChangeDataFeed": known(FLAG, false),
  "delta.enableDeletionVectors": known(FLAG, false),
  "delta.enableExpiredLogCleanup": known(FLAG, true),
  "delta.enableInCommitTimestamps": known(FLAG, false),
  "delta.inCommitTimestampEnablementVersion": known(atLeast(0), 0),
  "delta.isolationLevel": known(oneOf("Serializable", "WriteSerializable"), "Serializable"),
  "delta.logRetentionDuration": known(DURATION, 30 * MS_PER_DAY),
  "delta.minReaderVersion": known(atLeast(1), 1),
  "delta.minWriterVersion": known(atLeast(1), 2),
};

export type PropertyName = keyof typeof PROPERTIES;
export type PropertyValue<Name extends PropertyName> = (typeof PROPERTIES)[Name]["otherwise"];

export const CONSTRAINT_PREFIX = "delta.constraints.";

export function propertyOf<Name extends PropertyName>(properties: Properties, name: Name): PropertyValue<Name> {
  const [{ parse, wanted, otherwise }, text] = [PROPERTIES[name], properties[name]];
  const value = text === undefined ? otherwise : parse(text);
  if (value !== undefined) return value;
  throw new HibanaError(
    `The table property ${name} must be ${wanted}, not '${text}'. Set it with ALTER TABLE … SET TBLPROPERTIES.`,
  );
}

/** They only tune other engines' writers, and change no result. */
const HINTS = /^delta\.(autoOptimize\.\w+|targetFileSize|tuneFileSizesForRewrites|dataSkippingStatsColumns)$/i;

/** The properties that a user sets, with Delta's own spelled as it spells them. It refuses those that it would ignore. */
export function checkedProperties(given: Properties): Properties {
  const names = Object.keys(PROPERTIES).filter(name => !/maxColumnId|Enablement/.test(name)) as PropertyName[];
  const entries = Object.entries(given).map(([key, value]) => {
    if (!/^delta\./i.test(key) || HINTS.test(key)) return [key, value];
    const name = names.find(each => each.toLowerCase() === key.toLowerCase());
    if (!name) {
      const cure = key.startsWith(CONSTRAINT_PREFIX)
        ? "Use ALTER TABLE … ADD CONSTRAINT"
        : `It has ${names.join(", ")}`;
      throw new HibanaError(`hibana cannot set the table property ${key}. ${cure}.`);
    }
    propertyOf({ [name]: value }, name);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** They tell of the log and not of one version, so they outlast RESTORE and REPLACE. */
export const LASTING_PROPERTY: RegExp =
  /^delta\.(columnMapping\.maxColumnId|enableInCommitTimestamps|inCommitTimestampEnablement\w+)$/;
