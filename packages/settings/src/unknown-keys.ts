// What becomes of a key that hibana does not have. One that could change a result is never passed over.
import { editDistance, HibanaError } from "#base";
import { FIXED_VALUES, HARMLESS_KEYS } from "./spark-keys.ts";

export const CREDENTIALS_PROVIDER = "spark.hadoop.fs.s3a.aws.credentials.provider";

/** The providers whose credentials the AWS SDK finds by itself. */
const USUAL_PROVIDER =
  /\.(SimpleAWS|TemporaryAWS|Default(AWS)?|EnvironmentVariable|Profile(AWS)?|IAMInstance|InstanceProfile|Container|WebIdentityToken(File)?)CredentialsProvider(Chain)?$/;

export const isAnonymous = (providers = ""): boolean =>
  /^[\w.]+\.Anonymous(AWS)?CredentialsProvider$/.test(providers.trim());

/** Spark's keys that people bring along, and what to do in their place. */
const ADVICE: [RegExp, string][] = [
  [/^spark\.(executor\.(cores|instances)|cores\.max|dynamicAllocation\.)/, "applications share all the cores fairly"],
  [/^spark\.driver\.memory$/, "give the driver more heap with NODE_OPTIONS=--max-old-space-size=MB"],
  [/^spark\.driver\.(host|port|bindAddress)$/, "the driver only dials out, and needs no address"],
  [/^spark\.(serializer|kryo|jars|\w+\.extra(Java|Class))/, "there is no JVM; records and packages travel unaided"],
  [/^spark\.(authenticate|ssl\.)/, "a cluster always checks its token, and hibana.tls.ca turns on TLS"],
  [/^spark\.sql\.files\.maxPartitionBytes$/, "spark.files.maxPartitionBytes serves DataFrames too"],
];

/** How to get what a refused setting asks for. */
const CURES: [RegExp, string][] = [
  [/\.ansi\.enabled$/, "For null in place of an error, use try_cast, try_divide and the other try_ functions."],
  [/\.timeParserPolicy$/, "Write patterns as Spark 3 and later take them, and use try_to_timestamp for bad values."],
  [/\.columnNameOfCorruptRecord$/, "Give the reader the option columnNameOfCorruptRecord."],
  [/\.ignoreNullFields$/, "Give the writer the option ignoreNullFields."],
  [/\.partitionColumnTypeInference\./, "Give the folders' columns the type STRING in a schema."],
  [/\.ignore(Corrupt|Missing)Files$/, "Leave the files out with the path or with pathGlobFilter."],
  [/\.input\.dir\.recursive$/, "Give the source the option recursiveFileLookup."],
  [/\.fileoutputformat\.compress/, "Give the save the option compression."],
  [/\.validateOutputSpecs$/, "Give the save a mode."],
  [/\.committer\.(name|staging\.)/, "To replace single partitions, set spark.sql.sources.partitionOverwriteMode."],
  [/\.delta\.(write|properties)\./, "Give it as an option of the write, or as a table property."],
  [/\.sources\.default$/, "Name the format with format()."],
  [/\.s3a\.bucket\./, "One endpoint and one set of credentials serve every bucket."],
  [/\.s3a\..*encryption/, "Set the encryption as the bucket's default."],
  [/\.s3a\.(assumed\.role|aws\.credentials)/, "Name a role or another source of credentials in an AWS profile."],
];

/** Settings of Azure and Google for whose key encrypts what is written, or whose name it is written in. */
const STORE_GUARDS = /^spark\.hadoop\.fs\.(azure|gs)\.(encryption\.|auth\.impersonation\.)/;

const MAX_TYPO_EDITS = 2;

const lookUp = (table: [RegExp, string][], key: string): string | undefined =>
  table.find(([pattern]) => pattern.test(key))?.[1];

export function nearestKey(key: string, known: string[]): { key: string; edits: number } {
  const unprefixed = (name: string): string => name.replace(/^(spark|hibana)\./, "").toLowerCase();
  return known
    .map(other => ({ key: other, edits: editDistance(unprefixed(key), unprefixed(other)) }))
    .reduce((best, next) => (next.edits < best.edits ? next : best));
}

function refusal(key: string, reason: string): HibanaError {
  return new HibanaError(`${key} ${reason}. ${["Remove the setting.", lookUp(CURES, key) ?? []].flat().join(" ")}`);
}

/** Gives the warnings about a key that is not among `known`, or refuses it. Keys outside Spark's are the user's own. */
export function checkUnknownKey(key: string, value: string, known: string[]): string[] {
  if (/^fs\.(s3a|azure|gs)\./.test(key))
    throw new HibanaError(`There is no setting ${key}. Write it as spark.hadoop.${key}.`);
  if (!/^(spark|hibana)\./i.test(key)) return [];
  const fixed = FIXED_VALUES.get(key);
  if (fixed) {
    if (fixed.some(each => each.toLowerCase() === value.trim().toLowerCase())) return [];
    throw refusal(
      key,
      `can only be ${fixed.join(" or ")} in hibana, and ${JSON.stringify(value)} would change what a program does`,
    );
  }
  if (/\.extraJavaOptions$/.test(key) && value.includes("-Duser.timezone")) {
    throw new HibanaError(`${key} cannot set the time zone, since there is no JVM. Set spark.sql.session.timeZone.`);
  }
  if (STORE_GUARDS.test(key)) throw refusal(key, "is not supported by hibana, and the store would be used without it");
  if (key === CREDENTIALS_PROVIDER && isAnonymous(value)) return [];
  const advice = lookUp(ADVICE, key);
  if (advice) return [`${key} has no effect in hibana: ${advice}.`];
  const isGuarded = /^spark\.(sql|hadoop|databricks\.delta\.(write|properties|replaceWhere))\./i.test(key);
  const nearest = nearestKey(key, [...known, ...FIXED_VALUES.keys()]);
  if (nearest.edits <= MAX_TYPO_EDITS || !key.startsWith("spark.")) {
    throw new HibanaError(`There is no setting ${key}. Did you mean ${nearest.key}?`);
  }
  const isHarmless =
    key === CREDENTIALS_PROVIDER
      ? value.split(",").every(provider => USUAL_PROVIDER.test(provider.trim()))
      : !isGuarded || HARMLESS_KEYS.some(harmless => `${key}.`.startsWith(`${harmless}.`));
  if (isHarmless) return [`${key} has no effect in hibana.`];
  throw refusal(key, "is not supported by hibana, and to pass over it might change a result or what is deleted");
}
