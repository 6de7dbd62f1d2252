// Writes the eight tables of TPC-H as Parquet, with the distributions of clause 4.2 of its specification.
// The random numbers are not dbgen's, so answers differ from the published ones.   usage: generate.mjs DIR [--scale N]
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";
import { pseudoText } from "./text.mjs";

const { values, positionals } = parseArgs({ options: { scale: { type: "string" } }, allowPositionals: true });
const [dir, scale] = [positionals[0], Number(values.scale ?? 1)];
const [SUPPLIERS, PARTS, CUSTOMERS, ORDERS, CLERKS] = [10_000, 200_000, 150_000, 1_500_000, 1000].map(rows =>
  Math.ceil(rows * scale),
);

let state = 19920101;
function between(least, most) {
  state = (state + 0x9e3779b9) | 0;
  let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return least + Math.floor((((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32) * (most - least + 1));
}
const pick = items => items[between(0, items.length - 1)];
const list = text => text.split(/,\s*/);
const combinations = (...lists) => lists.map(list).reduce((all, next) => all.flatMap(a => next.map(b => `${a} ${b}`)));

const REGIONS = list("AFRICA, AMERICA, ASIA, EUROPE, MIDDLE EAST");
const NATIONS = list(`ALGERIA:0, ARGENTINA:1, BRAZIL:1, CANADA:1, EGYPT:4, ETHIOPIA:0, FRANCE:3, GERMANY:3, INDIA:2,
  INDONESIA:2, IRAN:4, IRAQ:4, JAPAN:2, JORDAN:4, KENYA:0, MOROCCO:0, MOZAMBIQUE:0, PERU:1, CHINA:2, ROMANIA:3,
  SAUDI ARABIA:4, VIETNAM:2, RUSSIA:3, UNITED KINGDOM:3, UNITED STATES:1`);
const COLOURS = `almond antique aquamarine azure beige bisque black blanched blue blush brown burlywood burnished
  chartreuse chiffon chocolate coral cornflower cornsilk cream cyan dark deep dim dodger drab firebrick floral forest
  frosted gainsboro ghost goldenrod green grey honeydew hot indian ivory khaki lace lavender lawn lemon light lime linen
  magenta maroon medium metallic midnight mint misty moccasin navajo navy olive orange orchid pale papaya peach peru
  pink plum powder puff purple red rose rosy royal saddle salmon sandy seashell sienna sky slate smoke snow spring steel
  tan thistle tomato turquoise violet wheat white yellow`.split(/\s+/);
const TYPES = combinations(
  "STANDARD, SMALL, MEDIUM, LARGE, ECONOMY, PROMO",
  "ANODIZED, BURNISHED, PLATED, POLISHED, BRUSHED",
  "TIN, NICKEL, BRASS, STEEL, COPPER",
);
const CONTAINERS = combinations("SM, LG, MED, JUMBO, WRAP", "CASE, BOX, BAG, JAR, PKG, PACK, CAN, DRUM");
const SEGMENTS = list("AUTOMOBILE, BUILDING, FURNITURE, MACHINERY, HOUSEHOLD");
const PRIORITIES = list("1-URGENT, 2-HIGH, 3-MEDIUM, 4-NOT SPECIFIED, 5-LOW");
const INSTRUCTIONS = list("DELIVER IN PERSON, COLLECT COD, NONE, TAKE BACK RETURN");
const MODES = list("REG AIR, AIR, RAIL, SHIP, TRUCK, MAIL, FOB");
const LETTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ,.";

/** Every day from 1992 to 1998. */
const DAYS = Array.from({ length: 2557 }, (_, day) => new Date(Date.UTC(1992, 0, 1 + day)).toISOString().slice(0, 10));
const TODAY = DAYS.indexOf("1995-06-17");

const TEXT = pseudoText(Math.max(2 ** 16, 2 ** 24 * Math.min(scale, 1)), pick);
function comment(least, most) {
  const start = between(0, TEXT.length - most);
  return TEXT.slice(start, start + between(least, most));
}

const money = cents => (cents / 100).toFixed(2);
const numbered = (prefix, key) => `${prefix}#${String(key).padStart(9, "0")}`;
const retailCents = part => 90_000 + (Math.floor(part / 10) % 20_001) + 100 * (part % 1000);
const supplierOf = (part, i) => ((part + i * Math.floor(SUPPLIERS / 4 + (part - 1) / SUPPLIERS)) % SUPPLIERS) + 1;

function contact(prefix, key) {
  const address = Array.from({ length: between(10, 40) }, () => pick(LETTERS)).join("");
  const nation = between(0, 24);
  const phone = [nation + 10, between(100, 999), between(100, 999), between(1000, 9999)].join("-");
  return [key, numbered(prefix, key), address, nation, phone, money(between(-99_999, 999_999))];
}

const COLUMNS = {
  region: "r_regionkey BIGINT, r_name, r_comment",
  nation: "n_nationkey BIGINT, n_name, n_regionkey BIGINT, n_comment",
  supplier: "s_suppkey BIGINT, s_name, s_address, s_nationkey BIGINT, s_phone, s_acctbal MONEY, s_comment",
  customer: `c_custkey BIGINT, c_name, c_address, c_nationkey BIGINT, c_phone, c_acctbal MONEY, c_mktsegment, c_comment`,
  part: "p_partkey BIGINT, p_name, p_mfgr, p_brand, p_type, p_size INT, p_container, p_retailprice MONEY, p_comment",
  partsupp: "ps_partkey BIGINT, ps_suppkey BIGINT, ps_availqty INT, ps_supplycost MONEY, ps_comment",
  orders: `o_orderkey BIGINT, o_custkey BIGINT, o_orderstatus, o_totalprice MONEY, o_orderdate DATE, o_orderpriority,
    o_clerk, o_shippriority INT, o_comment`,
  lineitem: `l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT, l_quantity MONEY,
    l_extendedprice MONEY, l_discount MONEY, l_tax MONEY, l_returnflag, l_linestatus, l_shipdate DATE,
    l_commitdate DATE, l_receiptdate DATE, l_shipinstruct, l_shipmode, l_comment`,
};

/** Rows go to a text file, which DuckDB then converts. */
class TableFile {
  #lines = [];

  constructor(name) {
    this.name = name;
    this.text = path.join(dir, `${name}.tbl`);
    fs.writeFileSync(this.text, "");
  }

  add(...row) {
    if (this.#lines.push(`${row.join("|")}\n`) === 4096) this.#flush();
  }

  #flush() {
    fs.appendFileSync(this.text, this.#lines.splice(0).join(""));
  }

  async convert(connection) {
    this.#flush();
    const columns = list(COLUMNS[this.name]).map(column => {
      const [name, type = "VARCHAR"] = column.split(" ");
      return `${name}: '${type.replace("MONEY", "DECIMAL(15,2)")}'`;
    });
    await connection.run(
      `COPY (FROM read_csv($text, delim = '|', quote = '', header = false, auto_detect = false, columns = {${columns}})) TO $parquet (FORMAT parquet)`,
      { text: this.text, parquet: path.join(dir, `${this.name}.parquet`) },
    );
    fs.rmSync(this.text);
  }
}

fs.mkdirSync(dir, { recursive: true });
const tables = Object.fromEntries(Object.keys(COLUMNS).map(name => [name, new TableFile(name)]));

for (const [key, name] of REGIONS.entries()) tables.region.add(key, name, comment(31, 115));
for (const [key, nation] of NATIONS.entries()) tables.nation.add(key, ...nation.split(":"), comment(31, 114));
for (let key = 1; key <= SUPPLIERS; key++) {
  const verdict = ["Complaints", "Recommends"][between(0, 1999)];
  const text = verdict ? `${comment(2, 30)}Customer${comment(3, 30)}${verdict}${comment(2, 22)}` : comment(25, 100);
  tables.supplier.add(...contact("Supplier", key), text);
}
for (let key = 1; key <= CUSTOMERS; key++)
  tables.customer.add(...contact("Customer", key), pick(SEGMENTS), comment(29, 116));
for (let key = 1; key <= PARTS; key++) {
  const colours = new Set();
  while (colours.size < 5) colours.add(pick(COLOURS));
  const maker = between(1, 5);
  const names = [[...colours].join(" "), `Manufacturer#${maker}`, `Brand#${maker}${between(1, 5)}`, pick(TYPES)];
  tables.part.add(key, ...names, between(1, 50), pick(CONTAINERS), money(retailCents(key)), comment(5, 22));
  for (let i = 0; i < 4; i++) {
    tables.partsupp.add(key, supplierOf(key, i), between(1, 9999), money(between(100, 100_000)), comment(49, 198));
  }
}

/** Gives what the item adds to its order's total, in cents, and whether it is still open. */
function addItem(order, number, ordered) {
  const [part, quantity, discount, tax] = [between(1, PARTS), between(1, 50), between(0, 10), between(0, 8)];
  const cents = quantity * retailCents(part);
  const shipped = ordered + between(1, 121);
  const received = shipped + between(1, 30);
  const amounts = [quantity, money(cents), money(discount), money(tax)];
  const flags = [received <= TODAY ? pick("RA") : "N", shipped > TODAY ? "O" : "F"];
  const dates = [DAYS[shipped], DAYS[ordered + between(30, 90)], DAYS[received]];
  const texts = [pick(INSTRUCTIONS), pick(MODES), comment(10, 43)];
  tables.lineitem.add(order, part, supplierOf(part, between(0, 3)), number, ...amounts, ...flags, ...dates, ...texts);
  return { cents: Math.round((cents * (100 - discount) * (100 + tax)) / 10_000), isOpen: shipped > TODAY };
}

for (let index = 0; index < ORDERS; index++) {
  // Only the first 8 of every 32 keys are used, and every third customer orders nothing.
  const key = 32 * Math.floor(index / 8) + (index % 8) + 1;
  let customer = 0;
  while (customer % 3 === 0) customer = between(1, CUSTOMERS);
  const ordered = between(0, DAYS.length - 1 - 151);
  const items = Array.from({ length: between(1, 7) }, (_, i) => addItem(key, i + 1, ordered));
  const status = items.every(item => item.isOpen) ? "O" : items.some(item => item.isOpen) ? "P" : "F";
  const total = money(items.reduce((sum, item) => sum + item.cents, 0));
  const clerk = numbered("Clerk", between(1, CLERKS));
  tables.orders.add(key, customer, status, total, DAYS[ordered], pick(PRIORITIES), clerk, 0, comment(19, 78));
}

const connection = await (await DuckDBInstance.create()).connect();
for (const table of Object.values(tables)) await table.convert(connection);

// Written last, so it also marks the folder as complete.
fs.writeFileSync(path.join(dir, "scale"), String(scale));
