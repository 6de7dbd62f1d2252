export const MS_PER_DAY = 86_400_000;

/** A time to the microsecond, which a `Date` cannot hold. */
export class Instant {
  readonly epochMs: number;
  /** From 0 to 999, after `epochMs`. */
  readonly extraMicros: number;

  constructor(epochMs: number, extraMicros = 0) {
    this.epochMs = epochMs;
    this.extraMicros = extraMicros;
  }

  static ofMicros(micros: bigint): Instant {
    const extra = ((micros % 1000n) + 1000n) % 1000n;
    return new Instant(Number((micros - extra) / 1000n), Number(extra));
  }

  /** A bigint where a number would round it. */
  get epochMicros(): number | bigint {
    const micros = this.epochMs * 1000 + this.extraMicros;
    return Number.isSafeInteger(micros) ? micros : BigInt(this.epochMs) * 1000n + BigInt(this.extraMicros);
  }
}

/** Such as `2027-01-02 03:04:05.000006`, with no zeros at the end of the fraction. */
export const utcText = ({ epochMs, extraMicros }: Instant): string =>
  new Date(epochMs)
    .toISOString()
    .replace("T", " ")
    .replace("Z", String(extraMicros).padStart(3, "0"))
    .replace(/\.?0*$/, "");

const MS_PER_400_YEARS = 146_097 * MS_PER_DAY;

/** Midnight UTC. `month` counts from 1, and a `day` past its end runs on into the next. */
export const startOfDay = (year: number, month: number, day: number): number =>
  // Date.UTC takes the years 0 to 99 for 1900 and on. The calendar repeats every 400 years.
  year >= 0 && year < 100 ? Date.UTC(year + 400, month - 1, day) - MS_PER_400_YEARS : Date.UTC(year, month - 1, day);
