// Writes the programs' input files. The same scale always gives the same bytes.
// Usage: node generate.mjs DIR [--scale 1]
import { below, finish, LETTERS, pick, random, scaled, text, times, write, zipf } from "../generation.mjs";

// time, visitor, campaign (often empty), action, page, cents; separated by tabs. Times are unique.
write("clicks.tsv", 11, scaled(2_000_000), count => {
  const campaigns = times(300, () => text(8));
  const pages = times(3000, () => `/${text(5)}/${text(4 + below(8))}`);
  const page = zipf(pages.length);
  const visitor = () => `v${below(count / 25).toString(36)}`;
  const online = times(Math.ceil(count / 1000), visitor);
  return i => {
    if (below(8) === 0) online[below(online.length)] = visitor();
    const action = below(6) ? "view" : pick(["cart", "cart", "buy"]);
    const [campaign, cents] = [below(3) ? "" : pick(campaigns), action === "buy" ? 500 + below(20_000) : 0];
    return [Date.UTC(2024, 2, 1) + i * 200, pick(online), campaign, action, pages[page()], cents].join("\t");
  };
});

/** A maker of lines "id<tab>sentences", whose words each come from one alphabet. A document keeps to a few topics. */
function documents(alphabets, sentences) {
  const words = times(60_000, rank => text(1 + String(rank).length + below(4), pick(alphabets)));
  const rank = zipf(words.length);
  return id => {
    const topics = times(8, () => words[rank()]);
    const sentence = () => times(6 + below(12), () => (below(4) ? words[rank()] : pick(topics))).join(" ");
    const capitalise = line => line[0].toUpperCase() + line.slice(1);
    return `${id}\t${times(1 + below(sentences), () => capitalise(sentence()) + pick(".!?")).join(" ")}`;
  };
}

write("articles.tsv", 12, scaled(16_000), () => documents([LETTERS], 16));

const ALPHABETS = [
  `${LETTERS}éèüñç`,
  "абвгдежзиклмнопрстуфхцчшыэюя",
  "火花山川日月水木金土人大小中上下ひばなのかきくけこ",
];
write("posts.tsv", 13, scaled(100_000), () => documents(ALPHABETS, 6));

// "person friend". Most friends are near each other, some are popular, and a friendship may be listed twice.
write("friends.txt", 14, scaled(600_000), count => {
  const people = Math.ceil(count / 8);
  return () => {
    const person = below(people);
    return `${person} ${below(4) ? (person + below(40)) % people : below(people * random() * random())}`;
  };
});

// sku,name,category. Sales also name the 3% of products that have left the catalogue.
const products = scaled(200_000);
const sku = id => `SKU-${String(id).padStart(7, "0")}`;
write("products.csv", 15, Math.round(products * 0.97), () => {
  const categories = times(40, () => text(9));
  return id => `${sku(id)},${text(7)} ${text(5)},${pick(categories)}`;
});

// date,region,sku,quantity,unit price in cents, under a header line.
write("sales.csv", 16, scaled(2_000_000), () => {
  const regions = times(12, () => text(6));
  const dates = times(366, day => new Date(Date.UTC(2024, 0, 1 + day)).toISOString().slice(0, 10));
  const product = () => sku((below(products * random() * random()) * 7919) % products);
  return i =>
    i === 0
      ? "date,region,sku,quantity,price"
      : `${pick(dates)},${pick(regions)},${product()},${below(20) ? 1 + below(5) : -1},${100 + below(9000)}`;
});

// order,item: one line for each item of an order, with the lines of orders placed together interleaved.
write("purchases.csv", 17, scaled(1_000_000), () => {
  const item = zipf(20_000);
  return i => `${Math.floor(i / 4) + below(50)},${item()}`;
});

finish();
