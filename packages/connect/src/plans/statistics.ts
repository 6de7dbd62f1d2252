// `df.na`, `df.stat`, and the text of `show`.
import { Column, type DataFrame, showHtml, showText } from "#sql";
import { refuse } from "../errors.ts";
import type { ExpressionMessage, Handlers, LiteralMessage } from "../wire.ts";
import { valueAnswer } from "./answers.ts";
import type { Plan, Unary } from "./contract.ts";
import { literalOf, plainValue } from "./literals.ts";

type OfColumns<Fields = unknown> = Unary<Fields & { cols: string[] }>;
type OfPair = Unary<{ col1: string; col2: string; method?: string }>;
type Shown = Unary<{ numRows: number; truncate: number; vertical: boolean }>;
type Replacement = { oldValue: LiteralMessage; newValue: LiteralMessage };
type Strata = { col: ExpressionMessage; fractions: { stratum: LiteralMessage; fraction: number }[]; seed?: string };

const subsetOf = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);

/** A client's seeds have 63 bits, more than a number holds. */
export const seedOf = (seed: string | undefined): number | undefined =>
  seed === undefined ? undefined : Number(BigInt.asIntN(48, BigInt(seed)));

export const STATISTICS: Handlers<Plan, DataFrame> = {
  showString: ({ input, numRows, truncate, vertical }: Shown, plan) => {
    const frame = plan.frame(input);
    return valueAnswer(plan.spark, "show_string string", async () => {
      const { names, cells } = await frame.shownCells(numRows);
      return showText(names, cells, numRows, { truncate: Math.max(0, truncate), vertical });
    });
  },
  htmlString: ({ input, numRows, truncate }: Shown, plan) => {
    const frame = plan.frame(input);
    return valueAnswer(plan.spark, "html_string string", async () => {
      const { names, cells } = await frame.shownCells(numRows);
      return showHtml(names, cells, numRows, Math.max(0, truncate));
    });
  },
  fillNa: ({ input, cols, values }: OfColumns<{ values: LiteralMessage[] }>, plan) => {
    const fillers = values.map(value => plainValue(value)!);
    if (fillers.length === 1) return plan.frame(input).fillna(fillers[0], subsetOf(cols));
    return plan.frame(input).fillna(Object.fromEntries(cols.map((name, index) => [name, fillers[index]])));
  },
  dropNa: ({ input, cols, minNonNulls }: OfColumns<{ minNonNulls?: number }>, plan) =>
    plan.frame(input).dropna("any", minNonNulls, subsetOf(cols)),
  replace: ({ input, cols, replacements }: OfColumns<{ replacements: Replacement[] }>, plan) => {
    const pairs = replacements.map(({ oldValue, newValue }) => [plainValue(oldValue)!, plainValue(newValue)] as const);
    return plan.frame(input).replace(new Map(pairs), null, subsetOf(cols));
  },
  describe: ({ input, cols }: OfColumns, plan) => plan.frame(input).describe(cols),
  summary: ({ input, statistics }: Unary<{ statistics: string[] }>, plan) => plan.frame(input).summary(statistics),
  crosstab: ({ input, col1, col2 }: OfPair, plan) => plan.frame(input).crosstab(col1, col2),
  freqItems: ({ input, cols, support }: OfColumns<{ support?: number }>, plan) =>
    plan.frame(input).freqItems(cols, support),
  cov: ({ input, col1, col2 }: OfPair, plan) => {
    const frame = plan.frame(input);
    return valueAnswer(plan.spark, "cov double", () => frame.cov(col1, col2));
  },
  corr: ({ input, col1, col2, method = "pearson" }: OfPair, plan) => {
    if (method !== "pearson") refuse(`the correlation ${method}`);
    const frame = plan.frame(input);
    return valueAnswer(plan.spark, "corr double", () => frame.corr(col1, col2));
  },
  approxQuantile: ({ input, cols, probabilities }: OfColumns<{ probabilities: number[] }>, plan) => {
    const frame = plan.frame(input);
    return valueAnswer(plan.spark, "approx_quantile array<array<double>>", async () =>
      (await frame.approxQuantile(cols, probabilities)).map(quantiles => quantiles.map(Number)),
    );
  },
  sampleBy: ({ input, col, fractions, seed }: Unary<Strata>, plan) => {
    const frame = plan.frame(input);
    const shares = fractions.map(({ stratum, fraction }) => [new Column(literalOf(stratum)), fraction] as const);
    return frame.sampleBy(plan.column(col), new Map(shares), seedOf(seed));
  },
};
