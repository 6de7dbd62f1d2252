// Instances of your own classes are records: they keep their methods through shuffles, and on the way back.
//   hibana submit examples/custom-classes.ts
import { SparkSession } from "hibana";

class Money {
  readonly cents: number;

  constructor(cents: number) {
    this.cents = cents;
  }

  plus(other: Money): Money {
    return new Money(this.cents + other.cents);
  }

  toString(): string {
    return `€${(this.cents / 100).toFixed(2)}`;
  }
}

class Sale {
  readonly product: string;
  readonly price: Money;
  readonly quantity: number;

  constructor(product: string, price: Money, quantity: number) {
    this.product = product;
    this.price = price;
    this.quantity = quantity;
  }

  get total(): Money {
    return new Money(this.price.cents * this.quantity);
  }
}

const spark = await SparkSession.builder().appName("custom-classes").getOrCreate();

const sales = spark.sparkContext.parallelize([
  new Sale("tea", new Money(350), 2),
  new Sale("jam", new Money(425), 1),
  new Sale("tea", new Money(375), 4),
]);
const takings = sales
  .map(sale => [sale.product, sale.total])
  .reduceByKey((a, b) => a.plus(b))
  .sortByKey();

for (const [product, total] of await takings.collect()) console.log(`${product}: ${total}`);
await spark.stop();
