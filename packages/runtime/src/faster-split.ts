// Nearly every job splits lines. V8 leaves JavaScript to do that, and the way out and back costs more than a short line.

const original = String.prototype.split;

/** Where each piece ends. Knowing their number first spares the array its growing. */
const ends = new Int32Array(1024);

/** A method, so that its name and length are the original's and it cannot be called with `new`. */
const { split } = {
  split(this: string, separator: string, limit?: number): string[] {
    if (typeof this !== "string" || typeof separator !== "string" || separator === "" || limit !== undefined) {
      return original.call(this, separator as never, limit);
    }
    let count = 0;
    for (let end = this.indexOf(separator); end >= 0; end = this.indexOf(separator, end + separator.length)) {
      if (count === ends.length) return original.call(this, separator as never);
      ends[count++] = end;
    }
    const pieces = new Array<string>(count + 1);
    let start = 0;
    for (let i = 0; i < count; i++) {
      pieces[i] = this.substring(start, ends[i]);
      start = ends[i] + separator.length;
    }
    pieces[count] = this.substring(start);
    return pieces;
  },
};

/** For slots only: the user's own process is left as it is. */
export function installFasterSplit(): void {
  String.prototype.split = split as never;
}
