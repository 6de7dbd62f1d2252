// Learns by gradient descent which side of a line a point is on.
//   hibana submit examples/logistic-regression.ts
import { SparkSession } from "hibana";

const ITERATIONS = 30;
const LEARNING_RATE = 4;

const dot = (a: number[], b: number[]) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const plus = (a: number[], b: number[]) => a.map((x, i) => x + b[i]);
const predict = (weights: number[], features: number[]) => 1 / (1 + Math.exp(-dot(weights, features)));

const spark = await SparkSession.builder().appName("logistic-regression").getOrCreate();

const examples = spark.sparkContext.range(20_000).map(i => {
  const [x, y] = [Math.sin(i), Math.cos(i * Math.SQRT2)];
  return { features: [1, x, y], label: Number(2 * x - y > 0.5) };
});
const [training, test] = examples.randomSplit([0.8, 0.2], 7);
const size = await training.cache().count();

let weights = [0, 0, 0];
for (let i = 0; i < ITERATIONS; i++) {
  // Each action ships the weights as they are at that moment.
  const gradient = await training
    .map(({ features, label }) => {
      const error = predict(weights, features) - label;
      return features.map(x => x * error);
    })
    .treeReduce(plus);
  weights = plus(
    weights,
    gradient.map(x => (-LEARNING_RATE * x) / size),
  );
}

const accuracy = await test
  .map(({ features, label }) => Number(Math.round(predict(weights, features)) === label))
  .mean();
console.log(`weights ${weights.map(x => x.toFixed(2)).join(", ")}`);
console.log(`accuracy ${accuracy.toFixed(3)}`);
await spark.stop();
