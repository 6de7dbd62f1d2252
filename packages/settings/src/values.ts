/** How the text of a setting becomes its value. */
export interface ValueType<T> {
  /** Completes the sentence "It must be …". */
  expected: string;
  /** That of a parsed value. */
  unit?: string;
  /** Gives undefined for text that is not such a value. */
  parse(text: string): T | undefined;
}

export const text: ValueType<string> = { expected: "some text", parse: value => value || undefined };

export const webUrl: ValueType<string> = {
  expected: "a URL that begins with https:// or http://",
  parse: value => (/^https?:\/\//.test(value) && URL.canParse(value) ? value : undefined),
};

export const list: ValueType<string[]> = {
  expected: "a list separated by commas",
  parse: value => value.split(",").flatMap(item => item.trim() || []),
};

export const hostNames: ValueType<string[]> = {
  expected: "a list of host names separated by commas, with no scheme or port",
  parse: value => (/^[\w\s.,-]*$/.test(value) ? list.parse(value) : undefined),
};

const TRUTH = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

export const boolean: ValueType<boolean> = {
  expected: "true or false",
  parse: value => TRUTH.get(value.toLowerCase()),
};

export function oneOf<const T extends string>(...choices: T[]): ValueType<T> {
  return {
    expected: `one of ${choices.join(", ")}`,
    parse: value => choices.find(choice => choice.toLowerCase() === value.toLowerCase()),
  };
}

const within = (value: number, min: number, max: number): number | undefined =>
  value >= min && value <= max ? value : undefined;

export function integer(min: number, max: number): ValueType<number> {
  return {
    expected: `a whole number from ${min} to ${max}`,
    parse: value => (/^-?\d+$/.test(value) ? within(Number(value), min, max) : undefined),
  };
}

export function decimal(min: number, max: number): ValueType<number> {
  return {
    expected: `a number from ${min} to ${max}`,
    parse: value => (value ? within(Number(value), min, max) : undefined),
  };
}

/** A number and a unit, as a multiple of the smallest unit. */
function measure(value: string, pattern: RegExp, units: Record<string, number>, bareUnit: string): number {
  const [, amount, unit] = pattern.exec(value.toLowerCase()) ?? [];
  return Math.round(Number(amount) * units[unit || bareUnit]);
}

const BYTES = { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

/** In bytes. Units are powers of 1024, as in Spark, where a bare number means bytes for some keys and MiB for others. */
export function size(minBytes = 0, bareUnit: "b" | "m" = "b"): ValueType<number> {
  return {
    unit: "b",
    expected: `a size such as 512m or 4g${minBytes > 1 ? `, at least ${formatSize(minBytes)}` : ""}`,
    parse: value =>
      within(measure(value, /^(\d+(?:\.\d+)?) ?(?:([bkmgt])(?:i?b)?)?$/, BYTES, bareUnit), minBytes, 2 ** 53),
  };
}

/** Spark's way to turn a limit off is -1. */
export const sizeOrOff: ValueType<number> = {
  expected: "a size such as 10m, or -1",
  parse: value => (value === "-1" ? -1 : size().parse(value)),
};

/** In the form that `size` reads. */
export function formatSize(bytes: number): string {
  const [unit, multiple] = Object.entries(BYTES).findLast(([, multiple]) => bytes >= multiple) ?? ["b", 1];
  return `${Number((bytes / multiple).toFixed(1))}${unit}`;
}

const MILLISECONDS = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };

/** In milliseconds, and no longer than a timer can wait. */
export function duration(minMs = 0, bareUnit: "ms" | "s" = "ms"): ValueType<number> {
  return {
    unit: "ms",
    expected: `a time such as 500ms, 30s or 5min${minMs ? `, at least ${minMs}ms` : ""}, up to 24d`,
    parse: value =>
      within(
        measure(value, /^(\d+(?:\.\d+)?) ?(ms|s|m|min|h|d)?$/, MILLISECONDS, bareUnit),
        minMs,
        24 * MILLISECONDS.d,
      ),
  };
}

/** An offset of whole hours becomes the zone of that offset, whose name has the other sign. */
export const timeZone: ValueType<string> = {
  expected: "a zone such as UTC or Europe/Lisbon, or whole hours such as +08:00",
  parse(given) {
    const [, sign, hours] = /^(?:UTC|GMT)?([+-])(\d\d?)(?::?00)?$/.exec(given) ?? [];
    const name = sign ? `Etc/GMT${sign === "+" ? "-" : "+"}${Number(hours)}` : given;
    // Asking Intl loads its data, which takes some milliseconds.
    if (name === "UTC") return name;
    try {
      new Intl.DateTimeFormat("en-US", { timeZone: name });
      return /^[+-]/.test(name) ? undefined : name;
    } catch {
      return undefined;
    }
  },
};
