// Writes the 24 tables of TPC-DS as Parquet, with about the row counts of scale factor 1 and the columns that its queries
// read. Only the sales, returns and inventory grow with --scale. Values are uniform, so this is no official data set.
import { between, finish, numbers, oneOf, scaled, writeTable } from "./generation.mjs";

const ROWS = {
  call_center: 6,
  catalog_page: 11_718,
  customer: 100_000,
  customer_address: 50_000,
  customer_demographics: 1_920_800,
  date_dim: 73_049,
  household_demographics: 7200,
  income_band: 20,
  item: 18_000,
  promotion: 300,
  reason: 35,
  ship_mode: 20,
  store: 12,
  time_dim: 86_400,
  warehouse: 5,
  web_page: 60,
  web_site: 30,
};

/** A date's key is its Julian day. Goods are sold for five years from 1998. */
const [DAY_BEFORE_FIRST, FIRST_SALE, SELLING_DAYS] = [2_415_021, 2_450_816, 1827];

const key = "n::INTEGER";
const id = (number = "n") => `'AAAAAAAA' || lpad((${number})::VARCHAR, 8, '0')`;
const named = (word, count) => `'${word} ' || ${between(1, count)}`;
const money = cents => `((${cents})::INTEGER * 0.01)::DECIMAL(7, 2)`;
const orNull = (value, seed) => `if(${between(1, 50, seed)} > 1, ${value}, NULL)`;
const keyOf = (table, seed) => orNull(between(1, ROWS[table], seed), seed);
const sellingDay = seed => between(FIRST_SALE, FIRST_SALE + SELLING_DAYS - 1, seed);
const flag = () => oneOf("Y, N");
const prefixed = (prefix, columns) =>
  Object.fromEntries(Object.entries(columns).map(([name, sql]) => [`${prefix}_${name}`, sql]));
const dimension = (table, prefix, columns) => writeTable(table, numbers(ROWS[table]), prefixed(prefix, columns));

const STATES = `AL, AR, CA, CO, CT, FL, GA, IA, IL, IN, KS, KY, LA, MI, MN, MO, MS, MT, NC, ND, NE, NJ, NM, NY, OH, OK, OR,
  SD, TN, TX, VA, WA, WI`;
const COUNTIES = `Williamson County, Rush County, Toole County, Jefferson County, Dona Ana County, La Porte County,
  Orange County, Bronx County, Franklin Parish, Walker County, Ziebach County, Daviess County, Barrow County`;
const SYLLABLES = "ought, able, pri, ese, anti, cally, ation, eing, bar";

const street = () => ({
  street_number: `${between(1, 1000)}::VARCHAR`,
  street_name: named("Street", 500),
  street_type: oneOf("Ave, Blvd, Court, Drive, Lane, Parkway, Road, Way"),
  suite_number: named("Suite", 75),
});
const home = () => ({ city: oneOf("Midway, Fairview"), county: "'Williamson County'", state: "'TN'" });

await dimension("call_center", "cc", {
  call_center_sk: key,
  call_center_id: id(),
  name: "'Centre ' || n",
  manager: named("Manager", 100),
  county: home().county,
});
await dimension("catalog_page", "cp", { catalog_page_sk: key, catalog_page_id: id() });
await dimension("customer", "c", {
  customer_sk: key,
  customer_id: id(),
  current_cdemo_sk: keyOf("customer_demographics"),
  current_hdemo_sk: keyOf("household_demographics"),
  current_addr_sk: keyOf("customer_address"),
  first_shipto_date_sk: sellingDay(),
  first_sales_date_sk: sellingDay(),
  last_review_date_sk: sellingDay(),
  salutation: oneOf("Mr., Mrs., Ms., Miss, Dr., Sir"),
  first_name: named("First", 4000),
  last_name: named("Last", 5000),
  preferred_cust_flag: flag(),
  birth_day: between(1, 28),
  birth_month: between(1, 12),
  birth_year: between(1924, 1992),
  birth_country: `if(${between(1, 20)} = 1, 'UNITED STATES', ${named("COUNTRY", 200)})`,
  login: "NULL::VARCHAR",
  email_address: "'customer' || n || '@example.com'",
});
await dimension("customer_address", "ca", {
  address_sk: key,
  ...street(),
  city: `if(${between(1, 20)} = 1, ${oneOf("Edgewood, Midway, Fairview")}, ${named("City", 700)})`,
  county: `if(${between(1, 20)} = 1, ${oneOf(COUNTIES)}, ${named("County", 1800)})`,
  state: oneOf(STATES),
  zip: `if(${between(1, 20)} = 1, ${oneOf("31904, 35709, 85669, 86197")}, ${between(10_000, 99_999)}::VARCHAR)`,
  country: "'United States'",
  gmt_offset: `${between(-8, -5)}::DECIMAL(5, 2)`,
  location_type: oneOf("apartment, condo, single family"),
});
await dimension("customer_demographics", "cd", {
  demo_sk: key,
  gender: oneOf("M, F"),
  marital_status: oneOf("M, S, D, W, U"),
  education_status: oneOf("Primary, Secondary, College, 2 yr Degree, 4 yr Degree, Advanced Degree, Unknown"),
  purchase_estimate: `500 * ${between(1, 20)}`,
  credit_rating: oneOf("Good, Low Risk, High Risk, Unknown"),
  dep_count: between(0, 6),
  dep_employed_count: between(0, 6),
  dep_college_count: between(0, 6),
});
await dimension("date_dim", "d", {
  date_sk: `${DAY_BEFORE_FIRST} + ${key}`,
  date: `DATE '1900-01-01' + ${key}`,
  year: "year(d_date)::INTEGER",
  moy: "month(d_date)::INTEGER",
  dom: "day(d_date)::INTEGER",
  dow: "dayofweek(d_date)::INTEGER",
  qoy: "quarter(d_date)::INTEGER",
  month_seq: "(d_year - 1900) * 12 + d_moy - 1",
  week_seq: `(${key} + 1) // 7 + 1`,
  day_name: "dayname(d_date)",
  quarter_name: "d_year || 'Q' || d_qoy",
});
await dimension("household_demographics", "hd", {
  demo_sk: key,
  income_band_sk: between(1, ROWS.income_band),
  buy_potential: oneOf("0-500, 501-1000, 1001-5000, 5001-10000, >10000, unknown, Unknown"),
  dep_count: between(0, 9),
  vehicle_count: between(-1, 4),
});
await dimension("income_band", "ib", {
  income_band_sk: key,
  lower_bound: `${key} * 10000 - 9999`,
  upper_bound: `${key} * 10000`,
});
await dimension("item", "i", {
  item_sk: key,
  item_id: id("n // 2"),
  item_desc: `repeat(md5(n::VARCHAR), ${between(1, 5)})`,
  current_price: money(`if(${between(1, 4)} = 1, ${between(9, 9999)}, ${between(9, 999)})`),
  wholesale_cost: money(between(2, 8800)),
  category_id: between(1, 10, "n // 2"),
  category: `['Women', 'Men', 'Children', 'Shoes', 'Music', 'Jewelry', 'Home', 'Sports', 'Books', 'Electronics'][i_category_id]`,
  class_id: between(1, 16, "n // 2"),
  class: `['accessories', 'birdal', 'classical', 'computers', 'dresses', 'football', 'fragrances', 'maternity', 'pants',
    'personal', 'portable', 'reference', 'rock', 'self-help', 'shirts', 'stereo'][i_class_id]`,
  brand_id: `i_category_id * 1000000 + i_class_id * 1000 + ${between(1, 6)}`,
  brand: `['amalgimporto', 'importoamalg', 'edu packscholar', 'exportiimporto', 'scholaramalgamalg', 'exportiunivamalg']
    [i_brand_id % 1000] || ' #' || i_class_id`,
  manufact_id: between(1, 1000),
  manufact: "'Maker ' || i_manufact_id",
  size: oneOf("petite, small, medium, large, extra large, economy, N/A"),
  color:
    oneOf(`almond, azure, beige, blanched, brown, burlywood, burnished, chiffon, coral, cornflower, cyan, deep, floral,
    forest, frosted, ghost, honeydew, indian, ivory, khaki, light, medium, midnight, olive, orange, pale, papaya, peach,
    powder, purple, slate, snow, spring, tan, violet, wheat`),
  units: oneOf(
    "Box, Bunch, Bundle, Case, Cup, Dozen, Dram, Each, Gram, Gross, Lb, N/A, Ounce, Oz, Pallet, Pound, Tbl, Ton",
  ),
  manager_id: between(1, 100),
  product_name: "'Product ' || n",
});
await dimension("promotion", "p", {
  promo_sk: key,
  ...Object.fromEntries(["dmail", "email", "tv", "event"].map(channel => [`channel_${channel}`, flag()])),
});
await dimension("reason", "r", { reason_sk: key, reason_desc: "'reason ' || n" });
await dimension("ship_mode", "sm", {
  ship_mode_sk: key,
  type: oneOf("EXPRESS, NEXT DAY, OVERNIGHT, REGULAR, TWO DAY, LIBRARY"),
  carrier: "['DHL', 'BARIAN', 'UPS', 'FEDEX', 'USPS', 'AIRBORNE', 'ZOUROS', 'MSC', 'LATVIAN', 'ORIENTAL'][n % 10 + 1]",
});
await dimension("store", "s", {
  store_sk: key,
  store_id: id("n // 2"),
  store_name: `string_split('${SYLLABLES}', ', ')[n % 9 + 1]`,
  number_employees: between(200, 300),
  market_id: `${key} % 4 + 6`,
  company_id: "1",
  company_name: "'Unknown'",
  ...street(),
  ...home(),
  zip: oneOf("31904, 35709"),
  gmt_offset: "(-5)::DECIMAL(5, 2)",
});
await dimension("time_dim", "t", {
  time_sk: key,
  time: `${key} - 1`,
  hour: "t_time // 3600",
  minute: "t_time // 60 % 60",
  meal_time: "CASE t_hour // 3 WHEN 2 THEN 'breakfast' WHEN 4 THEN 'lunch' WHEN 6 THEN 'dinner' END",
});
await dimension("warehouse", "w", {
  warehouse_sk: key,
  warehouse_name: "'Warehouse ' || n",
  warehouse_sq_ft: between(50_000, 1_000_000),
  ...home(),
  country: "'United States'",
});
await dimension("web_page", "wp", { web_page_sk: key, char_count: between(4000, 6000) });
await dimension("web_site", "web", {
  site_sk: key,
  site_id: id("n // 2"),
  name: "'site_' || n // 6",
  company_name: `string_split('${SYLLABLES}', ', ')[n % 6 + 1]`,
});

const STOCKED = ROWS.item / 2;
const WEEKLY = STOCKED * ROWS.warehouse;
await writeTable("inventory", numbers(scaled(261 * WEEKLY)), {
  inv_date_sk: `(${FIRST_SALE} + n // ${WEEKLY} % 261 * 7)::INTEGER`,
  inv_item_sk: `(n % ${STOCKED} * 2 + 1)::INTEGER`,
  inv_warehouse_sk: `(n // ${STOCKED} % ${ROWS.warehouse} + 1)::INTEGER`,
  inv_quantity_on_hand: orNull(between(0, 1000)),
});

// A row of sales is a line of an order. A return is drawn from the same number as its sale, and so agrees with it.
const ORDER = "(n // 10)";

function line() {
  const [quantity, cost] = [between(1, 100), between(100, 10_000)];
  const list = `(${cost} * ${between(100, 200)} // 100)`;
  const price = `(${list} * ${between(0, 100)} // 100)`;
  const coupon = `if(${between(1, 5)} = 1, ${price} * ${quantity} // 2, 0)`;
  const paid = `(${price} * ${quantity} - ${coupon})`;
  const day = sellingDay(ORDER);
  const returned = `(${quantity} * ${between(1, 100)} // 101 + 1)`;
  return {
    order: `${ORDER}::INTEGER`,
    item_sk: `((${between(0, ROWS.item, ORDER)} + n % 10 * 1777) % ${ROWS.item} + 1)::INTEGER`,
    customer: keyOf("customer", ORDER),
    cdemo: keyOf("customer_demographics", ORDER),
    hdemo: keyOf("household_demographics", ORDER),
    address: keyOf("customer_address", ORDER),
    later: days => orNull(`${day} + ${between(1, days)}`),
    share: () => money(`${price} * ${returned} * ${between(0, 100)} // 100`),
    returned: orNull(returned),
    refund: money(`${price} * ${returned}`),
    sale: {
      sold_date_sk: orNull(day, ORDER),
      sold_time_sk: keyOf("time_dim", ORDER),
      promo_sk: keyOf("promotion"),
      quantity: orNull(quantity),
      wholesale_cost: money(cost),
      list_price: money(list),
      sales_price: orNull(money(price)),
      ext_discount_amt: money(`(${list} - ${price}) * ${quantity}`),
      ext_sales_price: money(`${price} * ${quantity}`),
      ext_wholesale_cost: money(`${cost} * ${quantity}`),
      ext_list_price: money(`${list} * ${quantity}`),
      ext_tax: money(`${paid} // 20`),
      ext_ship_cost: money(`${list} * ${quantity} // 4`),
      coupon_amt: money(coupon),
      net_paid: money(paid),
      net_paid_inc_tax: money(`${paid} * 21 // 20`),
      net_profit: orNull(money(`${paid} - ${cost} * ${quantity}`)),
    },
  };
}

/** `columnsOf` gives the columns that both tables have, those of sales alone and those of returns alone. */
async function channel(name, rows, columnsOf) {
  const own = line();
  const [both, sales, returns] = columnsOf(own);
  const { item_sk, later, share } = own;
  const lines = numbers(scaled(rows));
  await writeTable(`${name}_sales`, lines, prefixed(`${name[0]}s`, { item_sk, ...both, ...own.sale, ...sales }));
  const common = { returned_date_sk: later(120), reason_sk: keyOf("reason"), return_quantity: own.returned };
  const amounts = { net_loss: share(), refunded_cash: share() };
  await writeTable(
    `${name}_returns`,
    `${lines} WHERE ${between(1, 10)} = 1`,
    prefixed(`${name[0]}r`, { item_sk, ...both, ...common, ...amounts, ...returns }),
  );
}

const shipped = ({ customer, cdemo, hdemo, address, later }) => ({
  bill_customer_sk: customer,
  bill_cdemo_sk: cdemo,
  bill_hdemo_sk: hdemo,
  bill_addr_sk: address,
  ship_customer_sk: customer,
  ship_hdemo_sk: hdemo,
  ship_addr_sk: address,
  ship_date_sk: later(120),
  ship_mode_sk: keyOf("ship_mode"),
  warehouse_sk: keyOf("warehouse"),
});
const sentBack = ({ customer, address }) => ({ returning_customer_sk: customer, returning_addr_sk: address });

await channel("store", 2_880_000, ({ order, customer, cdemo, hdemo, address, refund }) => [
  { ticket_number: order, customer_sk: customer, cdemo_sk: cdemo, store_sk: keyOf("store", ORDER) },
  { hdemo_sk: hdemo, addr_sk: address },
  { return_amt: refund },
]);
await channel("catalog", 1_440_000, own => [
  { order_number: own.order, call_center_sk: keyOf("call_center", ORDER), catalog_page_sk: keyOf("catalog_page") },
  shipped(own),
  {
    ...sentBack(own),
    return_amount: own.refund,
    return_amt_inc_tax: own.refund,
    reversed_charge: own.share(),
    store_credit: own.share(),
  },
]);
await channel("web", 720_000, own => [
  { order_number: own.order, web_page_sk: keyOf("web_page") },
  { ...shipped(own), web_site_sk: keyOf("web_site", ORDER) },
  {
    ...sentBack(own),
    refunded_cdemo_sk: own.cdemo,
    returning_cdemo_sk: own.cdemo,
    refunded_addr_sk: own.address,
    return_amt: own.refund,
    fee: own.share(),
  },
]);
finish();
