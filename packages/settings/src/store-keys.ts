// Hadoop's settings for stores whose keys end with an account, a container or a name service, and so fit no table.

const AZURE =
  /^fs\.azure\.(account\.(key|auth\.type|oauth\.provider\.type|oauth2\.client\.(id|secret|endpoint))|sas\.fixed\.token|sas\.[^.]+\.[^.]+\.(blob|dfs))(\.|$)/;
const HDFS = /^dfs\.(namenode\.https?-address|ha\.namenodes|http\.policy)(\.|$)/;

const PREFIX = "spark.hadoop.";

export const isStoreKey = (key: string): boolean =>
  key.startsWith(PREFIX) && [AZURE, HDFS].some(pattern => pattern.test(key.slice(PREFIX.length)));

/** Whether a key, if hibana knows it, says where a store is or how to sign in to it. */
export const concernsStorage = (key: string): boolean => /^(spark\.hadoop|hibana\.(s3|azure|gs|hdfs))\./.test(key);
