// A program that is awkward to draw.
import { SparkSession } from "hibana";

const long = name => `${name}_of_the_quarterly_revenue_by_region_and_product_line_with_refunds_and_adjustments`;
const sc = (await SparkSession.builder().appName(long("report")).getOrCreate()).sparkContext;
const seen = sc.longAccumulator(long("rows"));
sc.setJobDescription(long("ranks"));
const links = sc
  .range(0, 8, 1, 2)
  .keyBy(n => n)
  .setName(long("links"))
  .cache();
let ranks = links;
for (let pass = 0; pass < 10; pass++)
  ranks = ranks
    .repartition(2)
    .join(links, 2)
    .mapValues(([rank]) => rank);
await ranks.foreach(([key]) => {
  seen.add(1);
  console.log(long(`row_${key}`));
  if (key === 3) throw new Error(`/data/${long("input")}.csv has no header`);
});
