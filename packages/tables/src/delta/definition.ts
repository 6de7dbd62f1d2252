// What a table is apart from its files: its protocol, columns, partitioning and properties.

import { randomUUID } from "node:crypto";
import { HibanaError } from "#base";
import { type Field, isNested, sameName, suggest, typeName } from "#schema";
import type { Metadata, Protocol } from "./actions.ts";
import { featuresOf, protocolFor } from "./features.ts";
import { type Properties, type PropertyName, type PropertyValue, propertyOf } from "./properties.ts";
import { fieldsAtAnyDepth, PHYSICAL_NAME, parseSchemaString, schemaStringOf, withColumnIds } from "./schema.ts";

export interface DefinitionChange {
  fields?: Field[];
  partitionBy?: string[];
  /** All of them, in place of those that it has. */
  properties?: Properties;
  /** Null removes it. */
  description?: string | null;
}

/** Spark's Delta reads no table that has one in a name, unless its columns are mapped. */
const NEEDS_MAPPING = /[ ,;{}()\n\t=]/;

function refuseTwins(fields: Field[]): void {
  const names = fields.map(({ name }) => name.toLowerCase());
  const twin = names.find((name, index) => names.indexOf(name) !== index);
  if (twin !== undefined) throw new HibanaError(`Two columns are named \`${twin}\`. Rename or drop one.`);
}

function checkNames(fields: Field[], isMapped: boolean): void {
  refuseTwins(fields);
  for (const { type } of fieldsAtAnyDepth(fields)) if (type.kind === "struct") refuseTwins(type.fields);
  const odd = isMapped ? undefined : fieldsAtAnyDepth(fields).find(({ name }) => NEEDS_MAPPING.test(name));
  if (!odd) return;
  throw new HibanaError(
    `Delta allows no space and none of ,;{}()= in the name of a column, such as \`${odd.name}\`. Rename it, or set ` +
      "the option or table property delta.columnMapping.mode to name.",
  );
}

function partitionColumnsOf(fields: Field[], wanted: string[]): string[] {
  const names = fields.map(({ name }) => name);
  const chosen = wanted.map(name => {
    const field = fields.find(each => sameName(each.name, name));
    if (!field) throw new HibanaError(`There is no column \`${name}\` to partition by.${suggest(name, names)}`);
    if (!isNested(field.type)) return field.name;
    throw new HibanaError(`A table cannot be partitioned by \`${name}\`, which is ${typeName(field.type)}. Cast it.`);
  });
  if (new Set(chosen).size < chosen.length) throw new HibanaError("partitionBy names a column twice. Name each once.");
  if (chosen.length < fields.length) return chosen;
  throw new HibanaError("A Delta table needs a column that it is not partitioned by. Add one.");
}

export class DeltaDefinition {
  readonly protocol: Protocol;
  readonly metadata: Metadata;
  readonly fields: Field[];
  readonly partitionFields: Field[];
  /** Those that the files hold. */
  readonly dataFields: Field[];
  /** What finds a column in a file, if not its own name. */
  readonly mapping: "none" | "name" | "id";

  constructor(protocol: Protocol, metadata: Metadata) {
    this.protocol = protocol;
    this.metadata = { ...metadata, configuration: metadata.configuration ?? {} };
    this.fields = parseSchemaString(metadata.schemaString);
    this.partitionFields = metadata.partitionColumns.map(name => this.field(name));
    this.dataFields = this.fields.filter(field => !this.partitionFields.includes(field));
    this.mapping = this.supports("columnMapping") ? this.property("delta.columnMapping.mode") : "none";
  }

  /** That of a new table, or what `before` becomes. */
  static of(change: DefinitionChange, before?: DeltaDefinition): DeltaDefinition {
    const configuration = { ...(change.properties ?? before?.metadata.configuration) };
    let fields = change.fields ?? before!.fields;
    const mapping = propertyOf(configuration, "delta.columnMapping.mode");
    if (before && mapping !== before.mapping && (before.mapping !== "none" || mapping === "id")) {
      throw new HibanaError(
        `delta.columnMapping.mode cannot change from ${before.mapping} to ${mapping}. Copy the rows to a new table.`,
      );
    }
    if (change.fields) checkNames(fields, mapping !== "none");
    if (mapping !== "none") {
      const highest = before?.property("delta.columnMapping.maxColumnId") ?? 0;
      const mapped = withColumnIds(fields, highest, before?.mapping === "none");
      fields = mapped.fields;
      configuration["delta.columnMapping.maxColumnId"] = String(mapped.highestId);
    }
    const protocol = protocolFor(fields, configuration, before?.protocol);
    // They ask for a protocol, and are not kept.
    delete configuration["delta.minReaderVersion"];
    delete configuration["delta.minWriterVersion"];
    return new DeltaDefinition(protocol, {
      id: before?.metadata.id ?? randomUUID(),
      name: before?.metadata.name,
      description: change.description === undefined ? before?.metadata.description : (change.description ?? undefined),
      format: { provider: "parquet", options: {} },
      schemaString: fields === before?.fields ? before.metadata.schemaString : schemaStringOf(fields),
      partitionColumns: partitionColumnsOf(fields, change.partitionBy ?? before?.metadata.partitionColumns ?? []),
      configuration,
      createdTime: before ? before.metadata.createdTime : Date.now(),
    });
  }

  field(name: string): Field {
    const found = this.fields.find(field => sameName(field.name, name));
    if (found) return found;
    const names = this.fields.map(field => field.name);
    throw new HibanaError(`The Delta table has no column \`${name}\`.${suggest(name, names)}`);
  }

  property<Name extends PropertyName>(name: Name): PropertyValue<Name> {
    return propertyOf(this.metadata.configuration, name);
  }

  supports(feature: string): boolean {
    return featuresOf(this.protocol).includes(feature);
  }

  /** Whether each commit holds its own time, in place of that of its file. */
  get stampsCommits(): boolean {
    return this.supports("inCommitTimestamp") && this.property("delta.enableInCommitTimestamps");
  }

  /** What files, partition values and statistics call a field. */
  physicalName({ name, metadata }: Field): string {
    return this.mapping === "none" ? name : ((metadata?.[PHYSICAL_NAME] as string | undefined) ?? name);
  }
}
