// SQL queries, and the way from an RDD to a DataFrame and back, on Scala Spark. Keep in step with workloads.mjs and queries.mjs.
import bench.Harness._
import java.nio.file.{Files, Path}
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.functions.expr
import org.apache.spark.sql.{DataFrame, SparkSession}

case class Sale(id: Long, user: String, path: String, price: Double, quantity: Int)

object Workloads {
  val folder = sys.env.get("BENCH_QUERIES")

  def filesIn(dir: String, ending: String): Seq[(String, Path)] =
    new java.io.File(dir).list.toSeq.filter(_.endsWith(ending)).map(file => file.stripSuffix(ending) -> Path.of(dir, file))

  def statementsOf(file: String): Seq[String] = Files.readString(Path.of(sys.env("BENCH_SUITE"), file)).split(";").init.toSeq

  lazy val spark = SparkSession.builder().getOrCreate()
  var definedFor = ""

  def shown(value: Any): String = value match {
    case decimal: java.math.BigDecimal => decimal.stripTrailingZeros.toPlainString
    case other => String.valueOf(other)
  }

  def query(text: String)(sc: SparkContext, dir: String): Checksum = {
    if (definedFor != dir) for ((table, file) <- filesIn(dir, ".parquet")) spark.read.parquet(file.toString).createOrReplaceTempView(table)
    definedFor = dir
    val rows = spark.sql(text).collect()
    if (folder.nonEmpty) Seq(rows.length) else Seq(rows.length, crc(rows.map(_.toSeq.map(shown).mkString("|")).mkString("\n")))
  }

  def sales(sc: SparkContext, dir: String): DataFrame = {
    val count = math.ceil(8000000 * Files.readString(Path.of(dir, "scale")).toDouble).toLong
    val records = sc.range(0, count, 1, 8)
      .map(id => Sale(id, s"user-${id % 100000}", s"/shop/items/${id % 5000}/reviews", (id % 1000) / 4.0, (id % 7).toInt))
    spark.createDataFrame(records).where("quantity > 0")
  }

  def totals(pairs: RDD[(Long, Long)]): Checksum = pairs.reduce((a, b) => (a._1 + b._1, a._2 + b._2)).productIterator.toSeq

  def everyrow(sc: SparkContext, dir: String): Checksum = totals(
    sales(sc, dir)
      .selectExpr("id", "user", "path", "price * quantity AS total")
      .rdd.map(row => (1L, row.getLong(0) % 10 + row.getString(1).length + row.getString(2).length + (row.getDouble(3) * 4).toLong)))

  def grouped(sc: SparkContext, dir: String): Checksum = totals(
    sales(sc, dir)
      .groupBy("user")
      .agg(expr("max(path) AS path"), expr("sum(price * quantity) AS total"))
      .rdd.map(row => (1L, row.getString(0).length + row.getString(1).length + (row.getDouble(2) * 4).toLong)))

  def main(args: Array[String]): Unit = {
    val tpch = statementsOf("queries.sql").zipWithIndex.map { case (text, index) => s"q${index + 1}" -> text }
    val texts = folder
      .map(filesIn(_, ".sql").map { case (name, file) => name -> Files.readString(file) })
      .getOrElse(tpch ++ Seq("even", "skewed").zip(statementsOf("joins.sql")))
    val queries = texts.map { case (name, text) => name -> query(text) _ }
    runWorkload(args)(queries ++ Seq("everyrow" -> everyrow _, "grouped" -> grouped _): _*)
  }
}
