// Writes the benchmark's input files. The same scale always gives the same bytes.
// Usage: node generate.mjs DIR [--scale 1]
import { below, finish, LETTERS, pick, random, scaled, text, times, write, zipf } from "./generation.mjs";

// Words separated by single spaces. Rarer words are longer, and about 1 in 100 is not ASCII.
write("words.txt", 1, scaled(3_600_000), () => {
  const vocabulary = new Set();
  while (vocabulary.size < 200_000) {
    const word = text(1 + String(vocabulary.size).length + below(4));
    const foreign = vocabulary.size > 100 && below(60) === 0;
    vocabulary.add(foreign ? word + pick(["é", "ü", "ñ", "ß", "ж", "火花", "🔥"]) : word);
  }
  const words = [...vocabulary];
  const rank = zipf(words.length);
  return () => times(5 + below(13), () => words[rank()]).join(" ");
});

// 100 bytes with the newline: a unique 10-character key, a row number and filler.
write("records.txt", 2, scaled(4_000_000), () => {
  const alphabet = `0123456789${LETTERS.toUpperCase()}${LETTERS}`;
  const filler = times(4096, () => text(26, alphabet));
  return i => `${text(10, alphabet)} ${String(i).padStart(9, "0")} ${pick(filler)}${pick(filler)}${pick(filler)}`;
});

// id,name,country,segment
const customers = scaled(400_000);
const COUNTRIES = "AR AU BR CA CH CN DE EG ES FR GB ID IN IT JP KE KR MX NG NL PL SE TR US ZA".split(" ");
write(
  "customers.csv",
  3,
  customers,
  () => id =>
    `${id},${text(6)} ${text(8)},${pick(COUNTRIES)},${pick(["consumer", "business", "education", "government"])}`,
);

// id,customer,date,quantity,unit price in cents. About 2% name no known customer.
write("orders.csv", 4, scaled(4_000_000), () => {
  const dates = times(730, day => new Date(Date.UTC(2023, 0, 1 + day)).toISOString().slice(0, 10));
  return id => `${id},${below(customers * 1.02)},${pick(dates)},${1 + below(9)},${100 + below(20_000)}`;
});

// "source target". Targets are skewed: a few pages get many links.
write("edges.txt", 5, scaled(2_000_000), count => {
  const pages = Math.ceil(count / 10);
  return () => `${below(pages)} ${(below(pages * random() * random()) * 7919) % pages}`;
});

// Ten coordinates, scattered around 24 overlapping centres.
write("points.txt", 6, scaled(1_000_000), () => {
  const centres = times(24, () => times(10, () => 100 * random()));
  return () =>
    pick(centres)
      .map(x => Math.round(1000 * (x + 40 * (random() - random()))) / 1000)
      .join(" ");
});

// One day's requests to 8 servers, one server after another. Times are unique; visitors come in bursts.
write("logs.jsonl", 7, scaled(1_500_000), count => {
  const perServer = Math.ceil(count / 8);
  const step = Math.max(1, Math.floor(86_400_000 / count));
  const users = scaled(100_000);
  const visitors = times(97, () => times(users / 50, () => `u${below(users)}`));
  const paths = times(5000, () => `/${pick(["shop", "blog", "help", "api"])}/${text(4 + below(10))}`);
  const agents = [
    "Firefox/128.0 (Linux)",
    "Chrome/126.0 (Windows)",
    "Safari/17.5 (iPhone)",
    "Chrome/126.0 (Android)",
    "crawlbot/2.1",
  ];
  const rank = zipf(paths.length);
  return i => {
    const server = Math.floor(i / perServer);
    const elapsed = ((i % perServer) * 8 + server) * step;
    return JSON.stringify({
      time: Date.UTC(2024, 5, 1) + elapsed,
      server: `web-${server}`,
      user: pick(visitors[Math.floor(elapsed / 900_000) % visitors.length]),
      request: { method: below(10) ? "GET" : "POST", path: paths[rank()] },
      status: below(10) ? 200 : pick([301, 404, 500]),
      bytes: below(50_000),
      seconds: below(2000) / 1000,
      agent: pick(agents),
    });
  };
});

finish();
