// Writes the everyday programs' input files. The same scale always gives the same bytes.
// Usage: node generate.mjs DIR [--scale 1]
import { below, finish, pick, random, scaled, text, times, write, zipf } from "../generation.mjs";

const capitalise = word => word[0].toUpperCase() + word.slice(1);
const MARCH = Date.UTC(2024, 2, 1);

// zone, borough, name; separated by tabs. Trips also start in five zones that are not listed.
write("zones.tsv", 21, 260, () => {
  const boroughs = times(6, () => capitalise(text(8)));
  return zone => `${zone}\t${pick(boroughs)}\t${capitalise(text(7))}`;
});

// Under a header line. Times are in seconds, a tip may be missing, and some companies' names need quotes.
write("trips.csv", 22, scaled(2_000_000), () => {
  const companies = times(30, i => (i % 5 ? `${capitalise(text(6))} Cabs` : `"${capitalise(text(6))}, Inc."`));
  const zone = zipf(265);
  return i => {
    if (i === 0) return "company,start,end,zone,fromLat,fromLon,toLat,toLon,passengers,fare,tip,payment";
    const start = MARCH / 1000 + below(31 * 86_400);
    const from = [40.6 + random() * 0.25, -74.05 + random() * 0.25];
    const to = from.map(degrees => degrees + (random() - 0.5) * 0.1);
    const places = [...from, ...to].map(degrees => degrees.toFixed(5));
    const payment = pick(["card", "card", "card", "cash", "app"]);
    const paid = [(3 + random() * 50).toFixed(2), payment === "cash" ? "" : (random() * 9).toFixed(2), payment];
    return [pick(companies), start, start + below(2700), zone(), ...places, below(5), ...paid].join(",");
  };
});

const address = id => `10.${(id >> 16) & 255}.${(id >> 8) & 255}.${id & 255}`;
const clients = scaled(150_000);
write("blocked.txt", 23, Math.ceil(clients / 50), () => () => address(below(clients)));

// A web server's combined log format. One line in 500 is cut short.
write("access.log", 24, scaled(1_200_000), count => {
  const sections = times(400, () => `/${text(3 + below(6))}`);
  const section = zipf(sections.length);
  const tails = [() => "", () => `/${below(90_000)}`, () => `/${below(90_000)}/comments`, () => `/find?q=${text(6)}`];
  const agents = [
    ...times(12, i => `Mozilla/5.0 (X11; Linux x86_64; rv:${110 + i}.0) Gecko/20100101 Firefox/${110 + i}.0`),
    ...times(6, i => `Mozilla/5.0 (iPhone; CPU iPhone OS 17_${i} like Mac OS X) Mobile/15E148`),
    "Mozilla/5.0 (compatible; ExampleBot/2.1)",
    "example-crawler/1.4",
  ];
  return i => {
    const clock = new Date(MARCH + (i / count) * 86_400_000).toISOString().slice(11, 19);
    const request = `${below(8) ? "GET" : "POST"} ${sections[section()]}${pick(tails)()} HTTP/1.1`;
    const status = below(10) ? 200 : pick([301, 304, 404, 404, 500, 503]);
    const response = `${status} ${status === 304 ? "-" : 200 + below(60_000)}`;
    const referrer = below(3) ? "-" : `https://example.com${pick(sections)}`;
    const client = address(below(clients * random()));
    const line = `${client} - - [01/Mar/2024:${clock} +0000] "${request}" ${response} "${referrer}" "${pick(agents)}"`;
    return below(500) ? line : line.slice(0, 40);
  };
});

const customers = scaled(100_000);
write("customers.jsonl", 25, customers, () => {
  const countries = times(25, () => text(2).toUpperCase());
  return id =>
    JSON.stringify({
      id,
      email: `${text(7)}@example.com`,
      tier: pick(["basic", "basic", "plus", "business"]),
      address: { city: capitalise(text(8)), country: pick(countries) },
    });
});

// Prices are in hundredths of the order's currency. Most orders have no coupon.
write("orders.jsonl", 26, scaled(700_000), () => {
  const categories = ["books", "food", "garden", "toys", "tools", "music", "sport", "clothes"];
  const item = () => ({
    sku: `P${below(50_000)}`,
    category: pick(categories),
    quantity: 1 + below(4),
    price: 99 + below(12_000),
  });
  return id =>
    JSON.stringify({
      id,
      customer: below(customers * random()),
      placed: new Date(Date.UTC(2024, 0, 1) + below(366 * 86_400) * 1000).toISOString(),
      status: below(12) ? "delivered" : pick(["cancelled", "returned"]),
      currency: pick(["USD", "USD", "EUR", "GBP", "SEK"]),
      coupon: below(4) ? undefined : { code: text(6).toUpperCase(), percent: pick([5, 10, 25]) },
      items: times(1 + below(4), item),
    });
});

// "kind,tag=value,... field=value,... seconds", with a comment now and then. Not every device measures humidity.
write("readings.txt", 27, scaled(2_000_000), count => {
  const sites = times(40, () => text(6));
  const devices = times(Math.ceil(count / 1000), id => ({
    tags: `${id % 10 ? "climate" : "power"},site=${pick(sites)},device=d${id},floor=${below(9)}`,
    usual: 15 + below(12),
    humid: below(4) > 0,
  }));
  return i => {
    if (i % 5000 === 0) return `# batch ${i / 5000}`;
    const { tags, usual, humid } = pick(devices);
    const temp = usual + random() * 4 + (below(400) ? 0 : 25);
    const fields = `temp=${temp.toFixed(1)}${humid ? `,humidity=${30 + below(50)}` : ""},battery=${below(101)}`;
    return `${tags} ${fields} ${MARCH / 1000 + Math.floor((i / count) * 86_400)}`;
  };
});

// "word<tab>score" for one word in ten.
let vocabulary;
write("lexicon.tsv", 28, 2000, () => {
  const common = ["the", "and", "it", "a", "not", "is", "was", "this", "of", "never", "to", "for", "don't"];
  vocabulary = [...new Set([...common, ...times(24_000, rank => text(2 + String(rank).length + below(4)))])];
  return i => `${vocabulary[common.length + i * 10]}\t${pick([-3, -2, -1, 1, 2, 3])}`;
});

// product, stars, text; separated by tabs. The text has punctuation, and some HTML.
write("reviews.tsv", 29, scaled(200_000), count => {
  const rank = zipf(vocabulary.length);
  const words = () => times(4 + below(10), () => vocabulary[rank()] + (below(12) ? "" : ",")).join(" ");
  const sentence = () => capitalise(words()) + pick([".", ".", "!", "...", ".<br />"]);
  return () => `B${below((count / 10) * random())}\t${1 + below(5)}\t${times(1 + below(6), sentence).join(" ")}`;
});

finish();
