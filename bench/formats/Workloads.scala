// Reading and writing each format as records, on Scala Spark. Keep in step with workloads.mjs.
// Arguments: read-FORMAT|write-FORMAT DIR...   Runs once for each data folder and prints one RESULT line for each run.
import java.io.File
import java.nio.file.{Files, Path}
import org.apache.hadoop.fs.FileUtil
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, SparkSession}

case class Order(id: Long, customer: Int, status: String, price: Double, paid: Boolean, note: String)

object Workloads {
  val Rows = 4000000
  val Partitions = 8
  val Schema = "id BIGINT, customer INT, status STRING, price DOUBLE, paid BOOLEAN, note STRING"
  val Statuses = Array("new", "packed", "shipped", "delivered", "returned")
  val Notes = Array("leave at door ", "call first, flat ", "gift for order ", "marked \"fragile\" ", "pick up at locker ")

  def order(id: Long): Order = {
    val hash = (id.toInt * 0x9e3779b1) >>> 1
    Order(id, hash % 400000, Statuses(hash % 5), (hash % 99991) / 100.0, hash % 3 == 0, Notes((hash >> 8) % 5) + hash % 999983)
  }

  /** Uses every field, so that no reader can leave one out. */
  def weigh(o: Order): Long =
    o.id + o.customer + o.status.length + math.round(o.price * 100) + (if (o.paid) 1 else 0) + o.note.length

  def weighRows(rows: DataFrame): RDD[Long] = rows.rdd.map(r =>
    weigh(Order(r.getLong(0), r.getInt(1), r.getString(2), r.getDouble(3), r.getBoolean(4), r.getString(5))))

  def write(spark: SparkSession, format: String, orders: RDD[Order], path: String): Unit = format match {
    case "text" => orders.map(o => s"${o.id} ${o.customer} ${o.status} ${o.note}").saveAsTextFile(path)
    case "csv" => spark.createDataFrame(orders).write.option("header", true).option("escape", "\"").csv(path)
    case "json" => spark.createDataFrame(orders).write.json(path)
    case "parquet" => spark.createDataFrame(orders).write.parquet(path)
    case "sequence" => orders.map(o => (o.note, o.id)).saveAsSequenceFile(path)
    case "object" => orders.saveAsObjectFile(path)
  }

  // The schema is always given, which spares Spark a pass over the files.
  def read(spark: SparkSession, format: String, path: String): RDD[Long] = format match {
    case "text" => spark.sparkContext.textFile(path).map(_.length.toLong)
    case "csv" => weighRows(spark.read.schema(Schema).option("header", true).option("escape", "\"").csv(path))
    case "json" => weighRows(spark.read.schema(Schema).json(path))
    case "parquet" => weighRows(spark.read.schema(Schema).parquet(path))
    case "sequence" => spark.sparkContext.sequenceFile[String, Long](path).map { case (note, id) => note.length + id }
    case "object" => spark.sparkContext.objectFile[Order](path).map(weigh)
  }

  def main(args: Array[String]): Unit = {
    val Array(verb, format) = args(0).split("-")
    val spark = SparkSession.builder().appName(args(0)).getOrCreate()
    for (dir <- args.tail) {
      val rows = math.ceil(Rows * Files.readString(Path.of(dir, "scale")).toDouble).toLong
      def save(path: String): Unit = write(spark, format, spark.sparkContext.range(0, rows, 1, Partitions).map(order), path)
      // Only the engine that wrote an object file can read it.
      val path = new File(if (verb == "write" || format == "object") "output" else s"$dir/$format").getAbsoluteFile
      def checksum(): Long = read(spark, format, path.toString).reduce(_ + _)
      if (verb == "write") FileUtil.fullyDelete(path) else if (!path.exists) save(path.toString)
      val start = System.nanoTime
      val sum = if (verb == "write") { save(path.toString); None } else Some(checksum())
      val seconds = (System.nanoTime - start) / 1e9
      println(s"""RESULT {"seconds":$seconds,"checksum":[${sum.getOrElse(checksum())}]}""")
    }
    spark.stop()
  }
}
