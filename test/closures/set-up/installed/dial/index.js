// A package with each kind of state that set-up changes.
const crypto = require("node:crypto");

let unit = "cm";
let sink;
let pool;
let used = 0;
const instance = crypto.randomUUID();
const formats = new Map([["plain", n => `${n} ${unit}`]]);
const OWN = Symbol("own");

const dial = (n, format = "plain") => formats.get(format)(n.toFixed(dial.digits));
dial.digits = 0;
dial.process = { instance };
dial.setUnit = ({ name }, suffix = "") => {
  unit = name + suffix;
};
dial.register = (name, format) => void formats.set(name, format);
dial.setSink = value => {
  sink = value;
};
dial.hasSink = () => sink !== undefined;
dial.touch = file => require("node:fs").appendFileSync(file, "x");
dial.tag = () => (dial.process.tag ??= crypto.randomBytes(8)).toString("hex");
dial.id = () => {
  pool ??= crypto.randomBytes(1024);
  return pool.toString("hex", used, (used += 8));
};
dial.Gauge = class Gauge {
  constructor(size) {
    this[OWN] = size;
  }
  read() {
    return this[OWN];
  }
};
dial.scale = new (class Scale {
  #factor = 1;
  #times(n) {
    return n * this.#factor;
  }
  set(factor) {
    this.#factor = factor;
  }
  apply(n) {
    return this.#times(n);
  }
})();
dial.lazy = Object.create({
  get made() {
    return Object.defineProperty(this, "made", { value: ["made"] }).made;
  },
});
module.exports = dial;
