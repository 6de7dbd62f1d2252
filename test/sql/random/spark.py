"""Runs queries on real Spark: spark.py QUERIES.json ANSWERS.jsonl. Each answer is appended as soon as it is known."""
import json
import sys

from pyspark.sql import SparkSession

# The tables are tiny, so the time goes to planning, compiling and starting tasks. These settings cut that down.
CHEAP = {
    "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.buffer.pageSize": "256k",
}

# This rule moves a selected subquery below an ORDER BY's LIMIT, and Spark 4.1 then gives the wrong rows.
FAULTY = {"spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.PushProjectionThroughLimitAndOffset"}


def main(queries_file, answers_file):
    with open(queries_file, encoding="utf-8") as f:
        job = json.load(f)
    spark = SparkSession.builder.master("local[1]").config(map={**CHEAP, **FAULTY, **job["settings"]}).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for name, query in job["tables"].items():
        rows = spark.sql(query)
        local = spark._jsparkSession.createDataFrame(rows._jdf.collectAsList(), rows._jdf.schema())
        local.coalesce(1).createOrReplaceTempView(name)
    with open(answers_file, "a", encoding="utf-8") as f:
        for sql in job["queries"]:
            try:
                answer = {"rows": spark.sql(sql).collect()}
            except Exception as error:
                answer = {"error": str(error)[:300]}
            print(json.dumps({"sql": sql, **answer}), file=f, flush=True)
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
