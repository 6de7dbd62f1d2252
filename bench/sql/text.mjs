// The pseudo-text of TPC-H's comments: sentences of a small grammar, from which each comment is a random cut.
const words = text => text.split(/\s+/).map(word => word.replace("_", " "));
const often = (times, text) => Array(times).fill(words(text)).flat();

// Query 13 looks for "special … requests", which about one order in a hundred must have.
const NOUNS = [
  ...often(12, "packages requests accounts deposits"),
  ...often(6, "foxes ideas theodolites pinto_beans instructions"),
  ...words(`dependencies excuses platelets asymptotes courts dolphins multipliers sauternes warthogs frets dinos
    attainments somas Tiresias' patterns forges braids hockey_players frays warhorses dugouts notornis epitaphs pearls
    tithes waters orbits gifts sheaves depths sentiments decoys realms pains grouches escapades`),
];
const ADJECTIVES = [
  ...often(8, "special pending unusual express regular final ironic even bold silent"),
  ...words(`furious sly careful blithe quick fluffy slow quiet ruthless thin close dogged daring brave stealthy
    permanent enticing idle busy`),
];
const VERBS = words(`sleep wake are cajole haggle nag use boost affix detect integrate maintain nod was lose sublate
  solve thrash promise engage hinder print x-ray breach eat grow impress mold poach serve run dazzle snooze doze unwind
  kindle play hang believe doubt`);
const ADVERBS = words(`sometimes always never furiously slyly carefully blithely quickly fluffily slowly quietly
  ruthlessly thinly closely doggedly daringly bravely stealthily permanently enticingly idly busily regularly finally
  ironically evenly boldly silently`);
const PREPOSITIONS = words(`about above according_to across after against along alongside_of among around at atop
  before behind beneath beside besides between beyond by despite during except for from in_place_of inside instead_of
  into near of on outside over past since through throughout to toward under until up upon without with within`);
const AUXILIARIES = words(`do may might shall will would can could should ought_to must will_have_to shall_have_to
  could_have_to should_have_to must_have_to need_to try_to`);
const TERMINATORS = words(". ; : ? ! --");

/** At least `length` characters. `pick` chooses from a list at random. */
export function pseudoText(length, pick) {
  const RULES = {
    S: ["N V T", "N V P T", "N V N T", "N P V N T", "N P V P T"],
    N: ["n", "j n", "j , j n", "d j n"],
    V: ["v", "x v", "v d", "x v d"],
    P: ["p the N"],
  };
  const WORDS = { n: NOUNS, j: ADJECTIVES, v: VERBS, d: ADVERBS, p: PREPOSITIONS, x: AUXILIARIES };
  const expand = symbol => {
    if (symbol in RULES) return pick(RULES[symbol]).split(" ").map(expand).join("");
    if (symbol in WORDS) return ` ${pick(WORDS[symbol])}`;
    return symbol === "T" ? pick(TERMINATORS) : symbol === "," ? symbol : ` ${symbol}`;
  };
  const sentences = [];
  for (let total = 0; total < length; total += sentences.at(-1).length) sentences.push(expand("S"));
  return sentences.join("");
}
