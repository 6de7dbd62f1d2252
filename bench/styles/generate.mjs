// Writes the programs' input files. The same scale always gives the same bytes.
// Usage: node generate.mjs DIR [--scale 1]
import { below, finish, pick, random, scaled, text, times, write, zipf } from "../generation.mjs";

const capitalise = word => word[0].toUpperCase() + word.slice(1);
const name = () => capitalise(text(4 + below(5)));
const padded = (prefix, n, width) => prefix + String(n).padStart(width, "0");
const DAY = 86_400_000;
const NEW_YEAR = Date.UTC(2024, 0, 1);

// id|mode|seconds|winning side|team|team. A team is five of hero:kills/deaths/assists:gold, with commas between.
write("matches.txt", 41, scaled(500_000), () => {
  const heroes = times(110, name);
  return i => {
    const chosen = new Set();
    while (chosen.size < 10) chosen.add(heroes[Math.floor(random() ** 1.5 * heroes.length)]);
    const players = [...chosen].map(hero => `${hero}:${below(18)}/${below(13)}/${below(25)}:${4000 + below(22_000)}`);
    const mode = pick(["ranked", "ranked", "ranked", "casual", "casual", "turbo", "turbo", "custom"]);
    return [7_000_000 + i, mode, 180 + below(3300), below(2), players.slice(0, 5), players.slice(5)].join("|");
  };
});

// id, member, plan, date, kind, provider, in network, cents billed, detail; separated by tabs.
write("claims.tsv", 42, scaled(2_400_000), () => {
  const members = scaled(200_000);
  const dates = times(366, day => new Date(NEW_YEAR + day * DAY).toISOString().slice(0, 10));
  const provider = zipf(3000);
  const kinds = [
    ...times(5, () => () => ["VISIT", 6000 + below(40_000), pick(["preventive", "primary", "primary", "specialist"])]),
    ...times(6, () => () => ["RX", 400 + below(30_000), pick([1, 1, 1, 2, 2, 3])]),
    () => ["STAY", 150_000 + below(2_500_000), 1 + below(9)],
  ];
  return i => {
    const member = Math.floor(random() ** 1.6 * members);
    const plan = ["bronze", "silver", "silver", "gold", "platinum"][member % 5];
    const [kind, cents, detail] = pick(kinds)();
    const where = [padded("P", provider(), 5), below(8) ? "Y" : "N"];
    return [i, padded("M", member, 8), plan, pick(dates), kind, ...where, cents, detail].join("\t");
  };
});

// name, 100 bases, their Phred+33 qualities; separated by tabs. Reads come from either strand, and have errors.
write("reads.tsv", 43, scaled(700_000), () => {
  const forward = times(scaled(200_000) + 100, () => pick("ACGT"));
  const reverse = forward.map(base => "TGCA"["ACGT".indexOf(base)]).reverse();
  return i => {
    const start = below(forward.length - 100);
    const bases = (below(2) ? forward : reverse).slice(start, start + 100);
    if (below(5) === 0) bases[below(100)] = pick("ACGTN");
    const good = below(30) ? 70 + below(45) : below(50);
    const qualities = times(100, at => 33 + (at < good ? 24 + below(17) : 2 + below(22)));
    return `run7:${1 + (i % 4)}:${i}\t${bases.join("")}\t${String.fromCharCode(...qualities)}`;
  };
});

const students = scaled(250_000);
write("students.csv", 44, students + 1, () => {
  const districts = times(150, name);
  return i => {
    if (i === 0) return "studentId,name,district,year,freeMeals";
    return [padded("S", i, 7), `"${name()}, ${name()}"`, pick(districts), 7 + below(5), below(4) === 0].join(",");
  };
});

// An absent student has no marks, and one result in fifty is of a student who has left.
write("results.csv", 45, scaled(2_000_000), () => {
  const subjects = ["Maths", "English", "Biology", "Chemistry", "Physics", "History", "French", '"Art, Design"'];
  return i => {
    if (i === 0) return "studentId,subject,term,paper,marks,outOf,minutesLate";
    const outOf = pick([40, 60, 80, 100]);
    const marks = below(25) ? Math.round(((random() + random() + 0.3) / 2.3) * outOf) : "";
    const sitting = [pick(subjects), pick(["autumn", "spring", "summer"]), 1 + below(3)];
    return [padded("S", 1 + below(students * 1.02), 7), ...sitting, marks, outOf, below(10) ? 0 : below(30)].join(",");
  };
});

const tracks = scaled(50_000);
write("tracks.jsonl", 46, tracks, () => {
  const artists = times(Math.ceil(tracks / 12), i => `${name()} ${i % 9 ? name() : "Bjørk"}`);
  return i =>
    JSON.stringify({
      id: padded("trk_", i, 6),
      title: `${name()} ${text(5)}`,
      artist: pick(artists),
      durationMs: 120_000 + below(240_000),
      released: new Date(NEW_YEAR + (60 - below(1500)) * DAY).toISOString().slice(0, 10),
    });
});

// Eight weeks of plays. A few are of tracks that are not in the catalogue, and only some have a context.
write("plays.jsonl", 47, scaled(1_500_000), count => {
  const track = zipf(Math.round(tracks * 1.05));
  const countries = ["US", "BR", "DE", "GB", "MX", "FR", "JP", "IN", "SE", "ES", "AU", "CA"];
  const country = zipf(countries.length);
  return i =>
    JSON.stringify({
      playedAt: new Date(NEW_YEAR + (60 + (i / count) * 56) * DAY + below(60_000)).toISOString(),
      trackId: padded("trk_", track(), 6),
      user: { id: below(400_000), country: countries[country()], plan: below(5) < 2 ? "premium" : "free" },
      msPlayed: below(4) ? 30_000 + below(270_000) : below(30_000),
      device: pick(["ios", "android", "android", "web", "speaker"]),
      ...(below(3) && { context: pick(["playlist", "playlist", "album", "autoplay"]) }),
    });
});

finish();
