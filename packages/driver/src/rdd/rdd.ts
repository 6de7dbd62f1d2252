import { SaveActions } from "./save-actions.ts";

/**
 * A resilient distributed dataset: an immutable list of records, cut into partitions that are computed in parallel.
 * Transformations are lazy and give new RDDs. Actions run them and return promises.
 * @example await sc.textFile("book.txt").flatMap(line => line.split(" ")).distinct().count()
 */
export class RDD<T> extends SaveActions<T> {}
