// The everyday programs on hibana, each in a style of its own. Keep in step with Workloads.scala.
import type { SparkContext } from "hibana";
import { digest, runWorkload } from "../harness.mjs";

const PARTITIONS = 8;

const compareText = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);

const TRIP_SCHEMA = `company STRING, start INT, end INT, zone INT, fromLat DOUBLE, fromLon DOUBLE, toLat DOUBLE,
  toLon DOUBLE, passengers INT, fare DOUBLE, tip DOUBLE, payment STRING`;
const EARTH_RADIUS_KM = 6371;

interface TripRow {
  company: string;
  start: number;
  end: number;
  zone: number;
  fromLat: number;
  fromLon: number;
  toLat: number;
  toLon: number;
  passengers: number;
  fare: number;
  tip: number | null;
}

const radians = (degrees: number) => (degrees * Math.PI) / 180;

class Place {
  constructor(
    readonly lat: number,
    readonly lon: number,
  ) {}

  kmTo(other: Place): number {
    const a =
      Math.sin(radians(other.lat - this.lat) / 2) ** 2 +
      Math.cos(radians(this.lat)) * Math.cos(radians(other.lat)) * Math.sin(radians(other.lon - this.lon) / 2) ** 2;
    return 2 * EARTH_RADIUS_KM * Math.asin(Math.sqrt(a));
  }
}

class Trip {
  readonly company: string;
  readonly zone: number;
  readonly start: number;
  readonly seconds: number;
  readonly km: number;
  readonly passengers: number;
  readonly cents: number;

  constructor(row: TripRow) {
    this.company = row.company;
    this.zone = row.zone;
    this.start = row.start;
    this.seconds = row.end - row.start;
    this.km = new Place(row.fromLat, row.fromLon).kmTo(new Place(row.toLat, row.toLon));
    this.passengers = row.passengers;
    this.cents = Math.round((row.fare + (row.tip ?? 0)) * 100);
  }

  get hour(): number {
    return Math.floor(this.start / 3600) % 24;
  }

  get kmPerHour(): number {
    return this.km / (this.seconds / 3600);
  }

  isPlausible(): boolean {
    return this.passengers > 0 && this.seconds >= 60 && this.kmPerHour < 120;
  }
}

/** What each taxi company earns in each borough, hour by hour. */
async function taxis(sc: SparkContext, dir: string) {
  const zones = await sc
    .textFile(`${dir}/zones.tsv`)
    .map(line => line.split("\t"))
    .map(([zone, borough]) => [Number(zone), borough])
    .collect();
  const boroughs = sc.broadcast(new Map(zones));
  const totals = sc
    .csvFile<TripRow>(`${dir}/trips.csv`, { header: true, schema: TRIP_SCHEMA })
    .map(row => new Trip(row))
    .filter(trip => trip.isPlausible())
    .keyBy(trip => [trip.company, boroughs.value.get(trip.zone) ?? "Unknown", trip.hour])
    .aggregateByKey(
      { trips: 0, metres: 0, cents: 0, longest: 0 },
      (sum, trip) => ({
        trips: sum.trips + 1,
        metres: sum.metres + Math.round(trip.km * 1000),
        cents: sum.cents + trip.cents,
        longest: Math.max(sum.longest, trip.seconds),
      }),
      (a, b) => ({
        trips: a.trips + b.trips,
        metres: a.metres + b.metres,
        cents: a.cents + b.cents,
        longest: Math.max(a.longest, b.longest),
      }),
      PARTITIONS,
    );
  return digest(totals.map(([key, t]) => `${key.join("|")} ${t.trips} ${t.metres} ${t.cents} ${t.longest}`));
}

const LOG_LINE = /^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (\d{3}) (\d+|-) "[^"]*" "([^"]*)"$/;
const ROBOT = /bot|crawler|spider/i;

function parseRequest(line: string) {
  const match = LOG_LINE.exec(line);
  if (!match) return null;
  const [, ip, , method, url, status, size, agent] = match;
  return { ip, method, url, status: parseInt(status, 10), bytes: size === "-" ? 0 : parseInt(size, 10), agent };
}

function routeOf(url: string) {
  return url.split("?")[0].replace(/\/\d+/g, "/:id");
}

/** The hundred routes of a web site that most people visit, with their traffic and their errors. */
async function traffic(sc: SparkContext, dir: string) {
  const blocked = sc.broadcast(new Set(await sc.textFile(`${dir}/blocked.txt`).collect()));
  const requests = sc
    .textFile(`${dir}/access.log`, PARTITIONS)
    .flatMap(line => {
      const request = parseRequest(line);
      return request ? [request] : [];
    })
    .filter(({ ip, agent }) => !blocked.value.has(ip) && !ROBOT.test(agent))
    .map(({ ip, method, url, status, bytes }) => ({ route: `${method} ${routeOf(url)}`, ip, status, bytes }))
    .cache();
  const visitors = requests
    .map(({ route, ip }) => [route, ip])
    .distinct(PARTITIONS)
    .mapValues(() => 1)
    .reduceByKey((a, b) => a + b, PARTITIONS);
  const busiest = await requests
    .map(({ route, status, bytes }) => [route, [1, status >= 500 ? 1 : 0, bytes]])
    .reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]], PARTITIONS)
    .join(visitors, PARTITIONS)
    .map(([route, [[hits, errors, bytes], people]]) => ({ route, hits, errors, bytes, people }))
    .takeOrdered(100, ({ people, route }) => [-people, route]);
  await requests.unpersist();
  return digest(sc.parallelize(busiest.map((r, i) => `${i} ${r.route} ${r.people} ${r.hits} ${r.errors} ${r.bytes}`)));
}

interface Item {
  category: string;
  quantity: number;
  price: number;
}

interface Order {
  customer: number;
  placed: string;
  status: string;
  currency: string;
  coupon?: { percent: number };
  items: Item[];
}

interface Customer {
  id: number;
  tier: string;
  address: { country: string };
}

const DOLLARS: Record<string, number> = { USD: 1, EUR: 1.08, GBP: 1.27, SEK: 0.095 };
const UNTAXED = ["books", "food"];

const subtotal = (items: Item[]) => items.reduce((sum, { quantity, price }) => sum + quantity * price, 0);
const quarterOf = (date: string) => `${date.slice(0, 4)}-Q${Math.ceil(Number(date.slice(5, 7)) / 3)}`;

const invoice = ({ items, coupon, currency }: Order) => {
  const rate = DOLLARS[currency] * (1 - (coupon?.percent ?? 0) / 100);
  const taxed = items.filter(item => !UNTAXED.includes(item.category));
  return { net: Math.round(subtotal(items) * rate), tax: Math.round(subtotal(taxed) * rate * 0.2) };
};

/** A shop's revenue, tax and buyers for each quarter, country and tier of customer. */
function invoices(sc: SparkContext, dir: string) {
  const customers = sc
    .jsonFile<Customer>(`${dir}/customers.jsonl`)
    .map(({ id, tier, address: { country } }) => [id, { tier, country }]);
  const report = sc
    .jsonFile<Order>(`${dir}/orders.jsonl`)
    .filter(order => order.status === "delivered")
    .map(order => [[order.customer, quarterOf(order.placed)] as const, invoice(order)])
    .reduceByKey((a, b) => ({ net: a.net + b.net, tax: a.tax + b.tax }), PARTITIONS)
    .map(([[customer, quarter], amounts]) => [customer, { quarter, ...amounts }])
    .join(customers, PARTITIONS)
    .map(([, [{ quarter, net, tax }, { country, tier }]]) => [`${quarter}/${country}/${tier}`, { net, tax, buyers: 1 }])
    .reduceByKey((a, b) => ({ net: a.net + b.net, tax: a.tax + b.tax, buyers: a.buyers + b.buyers }), PARTITIONS);
  return digest(report.map(([group, { net, tax, buyers }]) => [group, net, tax, buyers].join(" ")));
}

class Summary {
  count = 0;
  sum = 0;
  min = Infinity;
  max = -Infinity;

  add(value: number): this {
    this.count++;
    this.sum += value;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    return this;
  }

  merge(other: Summary): this {
    this.count += other.count;
    this.sum += other.sum;
    this.min = Math.min(this.min, other.min);
    this.max = Math.max(this.max, other.max);
    return this;
  }

  get mean(): number {
    return this.sum / this.count;
  }
}

const parsePairs = (pairs: string[]): Record<string, string> => Object.fromEntries(pairs.map(pair => pair.split("=")));

function parseReading(line: string) {
  const [head, body, seconds] = line.split(" ");
  const [kind, ...rest] = head.split(",");
  const tags = parsePairs(rest);
  const fields = parsePairs(body.split(","));
  return {
    kind,
    site: tags.site,
    device: tags.device,
    hour: Math.floor(+seconds / 3600),
    tenths: Math.round(parseFloat(fields.temp) * 10),
    battery: +fields.battery,
  };
}

/** For each site, the five hours in which a thermometer leapt furthest above its mean. */
function sensors(sc: SparkContext, dir: string) {
  const spikes = sc
    .textFile(`${dir}/readings.txt`, PARTITIONS)
    .filter(line => line.length > 0 && !line.startsWith("#"))
    .map(parseReading)
    .filter(r => r.kind === "climate" && r.battery >= 5)
    .map(r => [{ site: r.site, device: r.device, hour: r.hour }, r.tenths])
    .aggregateByKey(
      new Summary(),
      (summary, tenths) => summary.add(tenths),
      (a, b) => a.merge(b),
      PARTITIONS,
    )
    .filter(([, s]) => s.count >= 10 && s.max - s.mean > 100)
    .map(([{ site, device, hour }, s]) => [site, { label: `${device}@${hour}`, leap: s.max - s.mean, low: s.min }])
    .groupByKey(PARTITIONS)
    .flatMapValues(all => all.sort((a, b) => b.leap - a.leap || compareText(a.label, b.label)).slice(0, 5));
  return digest(spikes.map(([site, { label, leap, low }]) => `${site} ${label} ${Math.round(leap)} ${low}`));
}

const STOP_WORDS = new Set(["the", "and", "it", "a", "is", "was", "this", "of", "to", "for"]);
const NEGATIONS = new Set(["not", "never", "don't"]);

function tokenize(text: string): string[] {
  return text
    .replace(/<[^>]+>/g, " ")
    .toLowerCase()
    .replace(/[^a-z' ]/g, "")
    .trim()
    .split(/\s+/)
    .filter(word => !STOP_WORDS.has(word));
}

function sentiment(words: string[], lexicon: Map<string, number>): number {
  let score = 0;
  let negated = false;
  for (const word of words) {
    const weight = lexicon.get(word);
    if (weight !== undefined) score += negated ? -weight : weight;
    negated = NEGATIONS.has(word);
  }
  return score;
}

/** The products whose reviews read worst, and the phrases that are most common in angry reviews. */
async function reviews(sc: SparkContext, dir: string) {
  const weights = new Map<string, number>();
  for (const line of await sc.textFile(`${dir}/lexicon.tsv`).collect()) {
    const [word, weight] = line.split("\t");
    weights.set(word, Number(weight));
  }
  const lexicon = sc.broadcast(weights);
  const scored = sc.textFile(`${dir}/reviews.tsv`, PARTITIONS).map(line => {
    const fields = line.split("\t");
    const words = tokenize(fields[2]);
    return { product: fields[0], stars: Number(fields[1]), words, score: sentiment(words, lexicon.value) };
  });
  const worst = await scored
    .map(review => [review.product, [review.score, 1]])
    .reduceByKey(([scoreA, countA], [scoreB, countB]) => [scoreA + scoreB, countA + countB], PARTITIONS)
    .filter(([, [, count]]) => count >= 5)
    .takeOrdered(50, ([product, [score, count]]) => [score / count, product]);
  const phrases = await scored
    .filter(review => review.stars <= 2 && review.score <= 0)
    .flatMap(({ words }) => {
      const pairs: string[] = [];
      for (let i = 1; i < words.length; i++) pairs.push(`${words[i - 1]} ${words[i]}`);
      return pairs;
    })
    .map(phrase => [phrase, 1])
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .takeOrdered(200, ([phrase, count]) => [-count, phrase]);
  const lines = [
    ...worst.map(([product, [score, count]]) => `${product} ${score} ${count}`),
    ...phrases.map(([phrase, count]) => `${phrase} ${count}`),
  ];
  return digest(sc.parallelize(lines.map((line, i) => `${i} ${line}`)));
}

await runWorkload({ taxis, traffic, invoices, sensors, reviews });
