// OPTIMIZE: writes a partition's small files again as large ones, or all of its files in Z-order.

import { fail, isNested } from "#schema";
import { mapConcurrently } from "#storage";
import { type AddFile, bytesOf } from "#tables";
import { hadoopUrl } from "../../execution/file-metadata.ts";
import { alias, binary, call, type Expression, literal, ordinal, STAR, sortKey } from "../../model/expression.ts";
import { derive, filter, type Relation, select } from "../../model/relation.ts";
import { collect } from "../contract.ts";
import { TableEdit } from "./edit.ts";
import { type Answer, describe, fileMetrics, named, type Target } from "./rewrite.ts";

const LABEL = "optimize";
const MAX_RANK_BITS = 10;
const Z_VALUE_BITS = 60;

/** The files of the partitions that pass a condition. */
async function filesWhere(edit: TableEdit, name: string | undefined, condition: Expression): Promise<AddFile[]> {
  const { table } = edit;
  const all = await edit.allRows();
  const chosen = derive(named(all, name), input => {
    const other = input.reads(condition).find(place => !table.partitionFields.includes(table.fields[place]));
    if (other !== undefined)
      fail(`OPTIMIZE chooses whole partitions, so WHERE cannot use \`${input.fields[other].name}\`.`);
    return { ...select(filter(input.relation, condition), [ordinal(table.fields.length)]), distinct: true };
  });
  return (await collect<[number]>(edit.place.host, LABEL, chosen)).map(([number]) => all.fileNumbered(number));
}

function byPartition(files: AddFile[]): AddFile[][] {
  const partitions = new Map<string, AddFile[]>();
  for (const file of files) {
    const key = JSON.stringify(Object.entries(file.partitionValues ?? {}).sort());
    if (!partitions.get(key)?.push(file)) partitions.set(key, [file]);
  }
  return [...partitions.values()];
}

/** Runs of files in the order of their age, which keeps rows that came together in one file. */
function binsOf(files: AddFile[], maxBytes: number): AddFile[][] {
  const bins: AddFile[][] = [];
  let room = 0;
  for (const file of files.toSorted((a, b) => a.modificationTime - b.modificationTime)) {
    if (file.size >= maxBytes && !file.deletionVector) continue;
    if (file.size > room) {
      bins.push([]);
      room = maxBytes;
    }
    bins.at(-1)!.push(file);
    room -= file.size;
  }
  return bins.filter(bin => bin.length > 1 || bin[0].deletionVector);
}

/** Sorts by the ranks of some columns with their bits interleaved, so that each file has a short range of each. */
function inZOrder(rows: Relation, width: number, places: number[], partitions: number): Relation {
  const bits = Math.min(MAX_RANK_BITS, Math.floor(Z_VALUE_BITS / places.length));
  const ranks = places.map((place, index) => {
    const share = { ...call("percent_rank"), over: { partitionBy: [], orderBy: [sortKey(ordinal(place))] } };
    return alias(call("floor", binary("*", share, literal(2 ** bits - 1))), `\ufdd3rank${index}`);
  });
  const spread = places.flatMap((_, index): Expression[] =>
    Array.from({ length: bits }, (_, bit) => {
      const own = binary("&", call("shiftright", ordinal(width + index), literal(bit)), literal(1));
      return call("shiftleft", own, literal(bit * places.length + index));
    }),
  );
  const isPlain = places.length === 1;
  const keys = [sortKey(isPlain ? ordinal(places[0]) : spread.reduce((a, b) => binary("|", a, b)))];
  const input = isPlain ? rows : select(rows, [STAR, ...ranks]);
  return { kind: "sort", input: { kind: "ranges", input, partitions, keys }, keys, withinPartitions: true };
}

export async function optimize(target: Target, condition: Expression | undefined, zOrderBy: string[]): Promise<Answer> {
  const { host, log } = target;
  const snapshot = await log.latest();
  return TableEdit.run(target, snapshot, async edit => {
    const { table } = edit;
    const places = zOrderBy.map(name => {
      const field = table.field(name);
      if (table.partitionFields.includes(field) || isNested(field.type))
        fail(`ZORDER BY takes neither a partition column nor a nested one, as \`${name}\` is.`);
      return table.fields.indexOf(field);
    });
    const maxBytes = host.settings["spark.databricks.delta.optimize.maxFileSize"];
    const files = await (condition ? filesWhere(edit, target.alias, condition) : snapshot.files());
    const partitions = byPartition(files).map(own => (places.length > 0 ? [own] : binsOf(own, maxBytes)));
    const bins = partitions.flat();
    const written = await mapConcurrently(bins, bin => {
      const input = edit.rowsOf(bin).relation;
      const rows: Relation =
        places.length > 0
          ? inZOrder(input, table.fields.length + 2, places, Math.ceil(bytesOf(bin) / maxBytes))
          : { kind: "coalesce", input, partitions: 1 };
      return edit.write(LABEL, rows, { isUnchecked: true });
    });
    const [added, removed] = [written.flat(), bins.flat()];
    const predicate = condition ? [await describe(edit, named(edit.rowsOf([]), target.alias), condition)] : [];
    const metrics = fileMetrics({ added, removed });
    await edit.commit({
      operation: "OPTIMIZE",
      parameters: { predicate, zOrderBy },
      metrics,
      added,
      removed,
      keepsRows: true,
    });
    const figures = {
      numFilesAdded: added.length,
      numFilesRemoved: removed.length,
      partitionsOptimized: partitions.filter(own => own.length > 0).length,
      numBatches: bins.length,
      totalConsideredFiles: files.length,
      totalFilesSkipped: files.length - removed.length,
    };
    return [
      `path string, metrics struct<${Object.keys(figures).map(name => `${name}: long`)}>`,
      [[hadoopUrl(log.root), figures]],
    ];
  });
}
