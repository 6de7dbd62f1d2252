// Draws the speed-ups in some results of `compare.mjs --json`, as SVG on standard output.
//   node bench/chart.mjs local.json cluster.json > docs/speed.svg
import fs from "node:fs";

const COLOURS = ["#e8590c", "#1c7ed6"];
const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [720, 100, 60, 40, 13, 10];

const runs = process.argv.slice(2).map(file => JSON.parse(fs.readFileSync(file, "utf8")));
const names = Object.keys(runs[0].results);
const speedUp = (run, name) => 1 / run.results[name].hibana.ratio;

const all = runs.flatMap(run => names.map(name => speedUp(run, name)));
const [least, most] = [Math.min(0.5, ...all), Math.max(2, ...all)];
// Logarithmic from 1x, so that twice as slow is as long as twice as fast.
const x = factor => Math.round(LEFT + ((WIDTH - LEFT - RIGHT) * Math.log(factor / least)) / Math.log(most / least));
const rowHeight = runs.length * BAR + GAP;
const bottom = TOP + names.length * rowHeight;

const text = (left, baseline, content, anchor = "start") =>
  `<text x="${left}" y="${baseline}" text-anchor="${anchor}">${content}</text>`;
const box = (left, top, width, fill) =>
  `<rect x="${left}" y="${top}" width="${width}" height="${BAR - 1}" fill="${fill}"/>`;

const ticks = [1, 2, 4, 8, 16].filter(factor => factor <= most);
const shapes = [
  text(0, 16, "Speed-up over Scala Spark on the same two cores"),
  ...runs.flatMap((run, i) => [box(520 + 90 * i, 6, BAR, COLOURS[i]), text(538 + 90 * i, 16, run.mode)]),
  ...ticks.flatMap(factor => [
    `<path d="M${x(factor)} ${TOP - 6}V${bottom}" stroke="#888" stroke-opacity="${factor === 1 ? 1 : 0.25}"/>`,
    text(x(factor), bottom + 16, `${factor}x`, "middle"),
  ]),
  ...names.flatMap((name, row) => [
    text(0, TOP + row * rowHeight + (runs.length * BAR) / 2 + 4, name),
    ...runs.flatMap((run, i) => {
      const [top, factor] = [TOP + row * rowHeight + i * BAR, speedUp(run, name)];
      const [from, to] = [x(Math.min(1, factor)), x(Math.max(1, factor))];
      return [box(from, top, to - from, COLOURS[i]), text(to + 5, top + BAR - 3, `${factor.toFixed(1)}x`)];
    }),
  ]),
];

console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 24}" font-family="sans-serif" font-size="12" fill="#868e96">
<title>Speed-up over Scala Spark</title>
${shapes.join("\n")}
</svg>`);
