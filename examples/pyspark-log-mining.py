# Ordinary PySpark. Start `hibana connect` in the repository's root, and then:
#   SPARK_REMOTE="sc://localhost:15002/;token=$(npx hibana token)" python examples/pyspark-log-mining.py
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("log mining").getOrCreate()

LINE = r'^(\S+) .* "\w+ (\S+) [^"]*" (\d{3}) \S+$'
lines = spark.read.text("examples/data/access.log")
requests = lines.where(F.col("value").rlike(LINE)).select(
    F.regexp_extract("value", LINE, 2).alias("page"),
    F.regexp_extract("value", LINE, 3).cast("int").alias("status"),
)
owners = spark.createDataFrame([("/checkout", "payments"), ("/search", "discovery")], "page string, team string")

errors = requests.where(requests.status >= 500).join(owners, "page").groupBy("team").count()
errors.orderBy("team").show()
print(requests.toPandas()["status"].size, "requests")
spark.stop()
