// Five programs on hibana, each in a style of its own. Keep in step with Workloads.scala.
import type { SparkContext } from "hibana";
import { digest, runWorkload } from "../harness.mjs";

const PARTITIONS = 8;

// matches: functional

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const pairsOf = <T>(items: T[]) => items.flatMap((a, i) => items.slice(i + 1).map(b => [a, b] as const));

const parsePlayer = (text: string) => {
  const [hero, score, gold] = text.split(":");
  const [kills, deaths, assists] = score.split("/").map(Number);
  return { hero, kills, deaths, assists, gold: Number(gold) };
};

const parseMatch = (line: string) => {
  const [, mode, seconds, winner, ...sides] = line.split("|");
  const teams = sides.map((side, i) => ({ won: i === Number(winner), players: side.split(",").map(parsePlayer) }));
  return { mode, seconds: Number(seconds), teams };
};

/** For each mode of a five-a-side video game, the pairs of heroes that win most often together. */
function matches(sc: SparkContext, dir: string) {
  const duos = sc
    .textFile(`${dir}/matches.txt`, PARTITIONS)
    .map(parseMatch)
    .filter(({ mode, seconds }) => mode !== "custom" && seconds >= 300)
    .flatMap(({ mode, teams }) => teams.map(team => ({ ...team, mode })))
    .filter(({ players }) => players.every(p => p.kills + p.assists > 0))
    .flatMap(({ mode, won, players }) =>
      pairsOf([...players].sort((a, b) => (a.hero < b.hero ? -1 : 1))).map(duo => [
        [mode, ...duo.map(p => p.hero)].join("/"),
        {
          games: 1,
          wins: won ? 1 : 0,
          gold: sum(duo.map(p => p.gold)),
          bestKills: Math.max(...duo.map(p => p.kills)),
        },
      ]),
    )
    .reduceByKey(
      (a, b) => ({
        games: a.games + b.games,
        wins: a.wins + b.wins,
        gold: a.gold + b.gold,
        bestKills: Math.max(a.bestKills, b.bestKills),
      }),
      PARTITIONS,
    )
    .mapValues(stats => ({ ...stats, perMille: Math.floor((1000 * stats.wins) / stats.games) }))
    .filter(([, { games, perMille }]) => games >= 5 && perMille > 500);
  return digest(duos.map(([duo, s]) => `${duo} ${s.games} ${s.perMille} ${s.gold} ${s.bestKills}`));
}

// claims: object-oriented

class Plan {
  constructor(
    readonly deductible: number,
    readonly coinsurance: number,
    readonly copay: number,
    readonly ceiling: number,
  ) {}
}

const PLANS: Record<string, Plan> = {
  bronze: new Plan(600_000, 40, 5000, 900_000),
  silver: new Plan(350_000, 30, 3500, 750_000),
  gold: new Plan(120_000, 20, 2500, 500_000),
  platinum: new Plan(0, 10, 1000, 250_000),
};

/** What one member has paid so far this year, in cents. */
class Account {
  #deductibleMet = 0;
  #spent = 0;

  constructor(readonly plan: Plan) {}

  get atCeiling(): boolean {
    return this.#spent >= this.plan.ceiling;
  }

  shareOf(cents: number): number {
    const deductible = Math.min(cents, this.plan.deductible - this.#deductibleMet);
    this.#deductibleMet += deductible;
    return deductible + Math.floor(((cents - deductible) * this.plan.coinsurance) / 100);
  }

  settle(claim: Claim): Payout {
    const owed = Math.min(claim.memberCost(this), this.plan.ceiling - this.#spent);
    this.#spent += owed;
    return new Payout(1, claim.allowed - owed, owed, this.atCeiling ? 1 : 0);
  }
}

interface Bill {
  id: number;
  member: string;
  plan: string;
  date: string;
  provider: string;
  inNetwork: boolean;
  cents: number;
}

abstract class Claim {
  constructor(readonly bill: Bill) {}

  static parse(line: string): Claim {
    const [id, member, plan, date, kind, provider, network, cents, detail] = line.split("\t");
    const bill = { id: Number(id), member, plan, date, provider, inNetwork: network === "Y", cents: Number(cents) };
    switch (kind) {
      case "VISIT":
        return new Visit(bill, detail);
      case "RX":
        return new Prescription(bill, Number(detail));
      case "STAY":
        return new Stay(bill, Number(detail));
      default:
        throw new Error(`Unknown kind of claim: ${kind}`);
    }
  }

  get allowed(): number {
    return Math.floor((this.bill.cents * (this.bill.inNetwork ? 80 : 55)) / 100);
  }

  compareTo(other: Claim): number {
    return this.bill.date.localeCompare(other.bill.date) || this.bill.id - other.bill.id;
  }

  abstract memberCost(account: Account): number;
}

class Visit extends Claim {
  constructor(
    bill: Bill,
    readonly level: string,
  ) {
    super(bill);
  }

  memberCost(account: Account): number {
    if (this.level === "preventive") return 0;
    return this.level === "primary" ? Math.min(this.allowed, account.plan.copay) : account.shareOf(this.allowed);
  }
}

class Prescription extends Claim {
  constructor(
    bill: Bill,
    readonly tier: number,
  ) {
    super(bill);
  }

  memberCost(account: Account): number {
    return this.tier < 3 ? Math.min(this.allowed, this.tier * 1000) : account.shareOf(this.allowed);
  }
}

class Stay extends Claim {
  constructor(
    bill: Bill,
    readonly nights: number,
  ) {
    super(bill);
  }

  override get allowed(): number {
    return Math.min(super.allowed, this.nights * 300_000);
  }

  memberCost(account: Account): number {
    return account.shareOf(this.allowed);
  }
}

class Payout {
  constructor(
    readonly claims: number,
    readonly insurer: number,
    readonly member: number,
    readonly capped: number,
  ) {}

  plus(other: Payout): Payout {
    return new Payout(
      this.claims + other.claims,
      this.insurer + other.insurer,
      this.member + other.member,
      this.capped + other.capped,
    );
  }

  toString(): string {
    return `${this.claims} ${this.insurer} ${this.member} ${this.capped}`;
  }
}

/** Settles each member's health insurance claims in order of date, and totals what each provider is paid. */
function claims(sc: SparkContext, dir: string) {
  const payouts = sc
    .textFile(`${dir}/claims.tsv`, PARTITIONS)
    .map(line => Claim.parse(line))
    .keyBy(claim => claim.bill.member)
    .groupByKey(PARTITIONS)
    .flatMap(([, year]) => {
      const account = new Account(PLANS[year[0].bill.plan]);
      return year.sort((a, b) => a.compareTo(b)).map(claim => [claim.bill.provider, account.settle(claim)]);
    })
    .reduceByKey((a, b) => a.plus(b), PARTITIONS);
  return digest(payouts.map(([provider, payout]) => `${provider} ${payout}`));
}

// genome: imperative

const K = 15;
const MIN_QUALITY = 20;
const WINDOW = 4;
const MIN_LENGTH = 40;

/** The length of a read up to the first window whose mean quality is too low. */
function trimmedLength(qualities: string): number {
  let total = 0;
  for (let i = 0; i < qualities.length; i++) {
    total += qualities.charCodeAt(i) - 33;
    if (i >= WINDOW) total -= qualities.charCodeAt(i - WINDOW) - 33;
    if (i >= WINDOW - 1 && total < MIN_QUALITY * WINDOW) return i - WINDOW + 1;
  }
  return qualities.length;
}

function baseCode(base: string): number {
  switch (base) {
    case "A":
      return 0;
    case "C":
      return 1;
    case "G":
      return 2;
    case "T":
      return 3;
    default:
      return -1;
  }
}

/** The k-mer spectrum of DNA reads: how many 15-mers are seen how often, by their number of Gs and Cs. */
function genome(sc: SparkContext, dir: string) {
  const spectrum = sc
    .textFile(`${dir}/reads.tsv`, PARTITIONS)
    .mapPartitions(lines => {
      const counts = new Map<number, number>();
      const mask = (1 << (2 * K)) - 1;
      for (const line of lines) {
        const fields = line.split("\t");
        const bases = fields[1];
        const length = trimmedLength(fields[2]);
        if (length < MIN_LENGTH) continue;
        let forward = 0;
        let reverse = 0;
        let run = 0;
        for (let i = 0; i < length; i++) {
          const code = baseCode(bases[i]);
          if (code < 0) {
            run = 0;
            continue;
          }
          forward = ((forward << 2) | code) & mask;
          reverse = (reverse >>> 2) | ((3 - code) << (2 * K - 2));
          if (++run >= K) {
            const kmer = Math.min(forward, reverse);
            counts.set(kmer, (counts.get(kmer) || 0) + 1);
          }
        }
      }
      return counts.entries();
    })
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .map(([kmer, count]) => {
      let gc = 0;
      for (let i = 0; i < K; i++) {
        const code = (kmer >> (2 * i)) & 3;
        if (code === 1 || code === 2) gc++;
      }
      return [[count, gc], 1];
    })
    .reduceByKey((a, b) => a + b, PARTITIONS);
  return digest(spectrum.map(([[count, gc], kmers]) => `${count} ${gc} ${kmers}`));
}

// exams: CSV with headers, and a join

interface Student {
  studentId: string;
  name: string;
  district: string;
  year: number;
  freeMeals: boolean;
}

interface Result {
  studentId: string;
  subject: string;
  term: string;
  paper: number;
  marks: number | null;
  outOf: number;
  minutesLate: number;
}

const GRADE_BOUNDARIES = [80, 70, 60, 50, 40, 0];

/** The spread of grades in each district, school year and subject, for pupils with and without free meals. */
function exams(sc: SparkContext, dir: string) {
  const students = sc
    .csvFile<Student>(`${dir}/students.csv`, {
      header: true,
      schema: "studentId STRING, name STRING, district STRING, year INT, freeMeals BOOLEAN",
    })
    .map(s => [s.studentId, { district: s.district, year: s.year, freeMeals: s.freeMeals }]);
  const results = sc
    .csvFile<Result>(`${dir}/results.csv`, {
      header: true,
      schema: "studentId STRING, subject STRING, term STRING, paper INT, marks INT, outOf INT, minutesLate INT",
    })
    .filter(r => r.marks != null && r.minutesLate <= 15)
    .map(r => [r.studentId, { subject: r.subject, percent: Math.floor((r.marks! * 100) / r.outOf) }]);
  const report = results
    .join(students, PARTITIONS)
    .map(([, [result, student]]) => [
      [student.district, student.year, result.subject, student.freeMeals],
      result.percent,
    ])
    .aggregateByKey(
      { total: 0, grades: GRADE_BOUNDARIES.map(() => 0) },
      (tally, percent) => {
        tally.total += percent;
        tally.grades[GRADE_BOUNDARIES.findIndex(boundary => percent >= boundary)]++;
        return tally;
      },
      (a, b) => ({ total: a.total + b.total, grades: a.grades.map((n, i) => n + b.grades[i]) }),
      PARTITIONS,
    );
  return digest(report.map(([group, { total, grades }]) => `${group.join("|")} ${total} ${grades.join(",")}`));
}

// charts: JSON lines, dates, a broadcast and a top ten for each key

interface Track {
  id: string;
  title: string;
  artist: string;
  durationMs: number;
  released: string;
}

interface Play {
  playedAt: string;
  trackId: string;
  user: { id: number; country: string; plan: string };
  msPlayed: number;
  device: string;
  context?: string;
}

const NEW_RELEASE_MS = 90 * 24 * 60 * 60 * 1000;

/** A chart's week begins on a Friday. */
function chartWeek(date: Date): string {
  const friday = new Date(date);
  friday.setUTCDate(friday.getUTCDate() - ((friday.getUTCDay() + 2) % 7));
  return friday.toISOString().slice(0, 10);
}

/** The ten artists with most points on a music service, for each country and week. */
async function charts(sc: SparkContext, dir: string) {
  const tracks = await sc.jsonFile<Track>(`${dir}/tracks.jsonl`).collect();
  const catalogue = sc.broadcast(
    new Map(tracks.map(t => [t.id, { artist: t.artist, durationMs: t.durationMs, released: Date.parse(t.released) }])),
  );
  const top = sc
    .jsonFile<Play>(`${dir}/plays.jsonl`)
    .filter(play => play.msPlayed >= 30_000 && catalogue.value.has(play.trackId))
    .map(play => {
      const track = catalogue.value.get(play.trackId)!;
      const playedAt = new Date(play.playedAt);
      let points = play.user.plan === "premium" ? 6 : 2;
      if (play.context === "autoplay") points /= 2;
      if (play.msPlayed >= track.durationMs) points += 1;
      if (playedAt.getTime() - track.released < NEW_RELEASE_MS) points *= 2;
      return [[play.user.country, chartWeek(playedAt), track.artist], points];
    })
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .map(([[country, week, artist], points]) => [`${country} ${week}`, { artist, points }])
    .groupByKey(PARTITIONS)
    .flatMap(([chart, entries]) =>
      entries
        .sort((a, b) => b.points - a.points || (a.artist < b.artist ? -1 : 1))
        .slice(0, 10)
        .map(({ artist, points }, i) => `${chart} #${i + 1} ${artist} ${points}`),
    );
  return digest(top);
}

await runWorkload({ matches, claims, genome, exams, charts });
