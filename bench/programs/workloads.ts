// The programs on hibana. Keep in step with Workloads.scala.
import type { SparkContext } from "hibana";
import { digest, runWorkload } from "../harness.mjs";

const PARTITIONS = 8;

const compareText = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);

class Click {
  constructor(
    readonly time: number,
    readonly visitor: string,
    readonly campaign: string | null,
    readonly action: string,
    readonly page: string,
    readonly cents: number,
  ) {}

  static parse(line: string): Click {
    const [time, visitor, campaign, action, page, cents] = line.split("\t");
    return new Click(Number(time), visitor, campaign || null, action, page, Number(cents));
  }

  follows(previous: Click): boolean {
    return this.time - previous.time <= 1_800_000;
  }
}

function* splitVisits(clicks: Click[]): Generator<Click[]> {
  let visit: Click[] = [];
  for (const click of clicks.toSorted((a, b) => a.time - b.time)) {
    if (visit.length > 0 && !click.follows(visit[visit.length - 1])) {
      yield visit;
      visit = [];
    }
    visit.push(click);
  }
  yield visit;
}

/** Cuts click events into visits, and totals how far the visits that each campaign brought got. */
function funnel(sc: SparkContext, dir: string) {
  const totals = sc
    .textFile(`${dir}/clicks.tsv`, PARTITIONS)
    .map(Click.parse)
    .groupBy(click => click.visitor, PARTITIONS)
    .flatMap(([, clicks]) => splitVisits(clicks))
    .map(visit => [
      visit.find(click => click.campaign !== null)?.campaign ?? "direct",
      {
        visits: 1,
        pages: new Set(visit.map(click => click.page)).size,
        carts: visit.some(click => click.action === "cart") ? 1 : 0,
        cents: visit.reduce((sum, click) => sum + click.cents, 0),
      },
    ])
    .reduceByKey(
      (a, b) => ({
        visits: a.visits + b.visits,
        pages: a.pages + b.pages,
        carts: a.carts + b.carts,
        cents: a.cents + b.cents,
      }),
      PARTITIONS,
    );
  return digest(totals.map(([campaign, t]) => `${campaign} ${t.visits} ${t.pages} ${t.carts} ${t.cents}`));
}

/** The five most telling terms of each article. */
async function tfidf(sc: SparkContext, dir: string) {
  const articles = sc.textFile(`${dir}/articles.tsv`, PARTITIONS);
  const total = await articles.count();
  const frequencies = articles
    .flatMap(line => {
      const [id, body] = line.split("\t");
      const terms = body
        .toLowerCase()
        .split(/[^a-z]+/)
        .filter(term => term.length > 2);
      return terms.map((term): [[string, number], number] => [[term, Number(id)], 1]);
    })
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .map(([[term, id], count]) => [term, [id, count] as [number, number]]);
  const rarities = frequencies
    .mapValues(() => 1)
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .mapValues(articlesWithTerm => Math.log(total / articlesWithTerm));
  const keywords = frequencies
    .join(rarities, PARTITIONS)
    .map(([term, [[id, count], rarity]]) => [id, { term, score: Math.round(1000 * count * rarity) }])
    .groupByKey(PARTITIONS)
    .mapValues(terms => terms.toSorted((a, b) => b.score - a.score || compareText(a.term, b.term)).slice(0, 5));
  return digest(keywords.map(([id, terms]) => `${id} ${terms.map(({ term, score }) => `${term}:${score}`).join(" ")}`));
}

/** Each two different items of an array, in their order there. */
function* pairsOf(items: number[]): Generator<[number, number]> {
  for (let i = 0; i < items.length; i++) for (let j = i + 1; j < items.length; j++) yield [items[i], items[j]];
}

/** How many triangles of friends each person is in. */
async function triangles(sc: SparkContext, dir: string) {
  const edges = sc
    .textFile(`${dir}/friends.txt`, PARTITIONS)
    .map(line => line.split(" ").map(Number))
    .filter(([a, b]) => a !== b)
    .map(([a, b]) => [Math.max(a, b), Math.min(a, b)])
    .distinct(PARTITIONS)
    .cache();
  const wedges = edges
    .groupByKey(PARTITIONS)
    .flatMap(([person, friends]) =>
      Array.from(pairsOf(friends.toSorted((a, b) => b - a)), (ends): [[number, number], number] => [ends, person]),
    );
  const counts = wedges
    .join(
      edges.map(edge => [edge, true]),
      PARTITIONS,
    )
    .flatMap(([[a, b], [c]]) => [a, b, c])
    .map(person => [person, 1])
    .reduceByKey((a, b) => a + b, PARTITIONS);
  const checksum = await digest(counts.map(([person, count]) => `${person} ${count}`));
  await edges.unpersist();
  return checksum;
}

interface Suggestion {
  item: number;
  score: number;
}

const bestSuggestions = (all: Suggestion[]) => all.sort((a, b) => b.score - a.score || a.item - b.item).slice(0, 5);

/** For each item, the five that are most often bought with it, by the Jaccard index of their orders. */
async function recommend(sc: SparkContext, dir: string) {
  const baskets = sc
    .textFile(`${dir}/purchases.csv`, PARTITIONS)
    .map(line => {
      const [order, item] = line.split(",");
      return [Number(order), Number(item)];
    })
    .aggregateByKey(
      new Set<number>(),
      (items, item) => items.add(item),
      (a, b) => new Set([...a, ...b]),
      PARTITIONS,
    )
    .map(([, items]) => [...items].sort((a, b) => a - b))
    .cache();
  // biome-ignore lint/complexity/noFlatMapIdentity: an RDD has no `flat`
  const orders = sc.broadcast(await baskets.flatMap(items => items).countByValue());
  const suggestions = baskets
    .flatMap(pairsOf)
    .map(pair => [pair, 1])
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .flatMap(([[a, b], together]): [number, Suggestion][] => {
      const score = together / (orders.value.get(a)! + orders.value.get(b)! - together);
      return [
        [a, { item: b, score }],
        [b, { item: a, score }],
      ];
    })
    .aggregateByKey(
      [] as Suggestion[],
      (best, next) => bestSuggestions([...best, next]),
      (a, b) => bestSuggestions([...a, ...b]),
      PARTITIONS,
    );
  const checksum = await digest(suggestions.map(([item, best]) => `${item} ${best.map(({ item }) => item).join(" ")}`));
  await baskets.unpersist();
  return checksum;
}

/** The ten products with the most revenue in each region and category, those no longer in the catalogue included. */
function bestsellers(sc: SparkContext, dir: string) {
  const products = sc.textFile(`${dir}/products.csv`, PARTITIONS).map(line => {
    const [sku, name, category] = line.split(",");
    return [sku, { name, category }];
  });
  const sales = sc
    .textFile(`${dir}/sales.csv`, PARTITIONS)
    .filter(line => !line.startsWith("date,"))
    .map(line => {
      const [date, region, sku, quantity, price] = line.split(",");
      return { date, region, sku, quantity: Number(quantity), price: Number(price) };
    })
    .filter(sale => sale.quantity > 0 && sale.date >= "2024-02-01");
  const leaders = sales
    .keyBy(sale => sale.sku)
    .leftOuterJoin(products, PARTITIONS)
    .map(([sku, [sale, product]]) => [
      { region: sale.region, category: product?.category ?? "unlisted", name: product?.name ?? sku },
      sale.quantity * sale.price,
    ])
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .map(([{ region, category, name }, cents]) => [[region, category], { name, cents }])
    .groupByKey(PARTITIONS)
    .flatMapValues(all =>
      all
        .toSorted((a, b) => b.cents - a.cents || compareText(a.name, b.name))
        .slice(0, 10)
        .entries(),
    );
  return digest(
    leaders.map(([[region, category], [rank, { name, cents }]]) => `${region} ${category} ${rank} ${name} ${cents}`),
  );
}

/** A numbered dictionary of the words in Latin, Cyrillic and Japanese posts, with the places where each stands. */
function index(sc: SparkContext, dir: string) {
  const entries = sc
    .textFile(`${dir}/posts.tsv`, PARTITIONS)
    .flatMap(line => {
      const [id, body] = line.split("\t");
      const words = body.toLowerCase().match(/\p{L}+/gu) ?? [];
      return words.map((word, position): [string, [number, number]] => [word, [Number(id), position]]);
    })
    .groupByKey(PARTITIONS)
    .mapValues(places =>
      places
        .toSorted((a, b) => a[0] - b[0] || a[1] - b[1])
        .map(([id, position]) => `${id}:${position}`)
        .join(","),
    )
    .sortByKey(true, PARTITIONS)
    .zipWithIndex();
  return digest(entries.map(([[word, places], number]) => `${number} ${word} ${places}`));
}

await runWorkload({ funnel, tfidf, triangles, recommend, bestsellers, index });
