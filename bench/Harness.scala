// What the suites' Scala programs share. Keep in step with harness.mjs.
package bench

import java.nio.charset.StandardCharsets.UTF_8
import java.util.zip.CRC32
import org.apache.spark.rdd.RDD
import org.apache.spark.{SparkConf, SparkContext}

object Harness {
  type Checksum = Seq[Any]
  val Mask = 0xffffffffL

  def crc(text: String): Long = {
    val sum = new CRC32
    sum.update(text.getBytes(UTF_8))
    sum.getValue
  }

  /** The number of rows and the sum of their CRCs: depends on every row but not on their order. */
  def digest(rows: RDD[String]): Checksum = {
    val (count, sum) = rows.map(row => (1L, crc(row))).reduce((a, b) => (a._1 + b._1, (a._2 + b._2) & Mask))
    Seq(count, sum)
  }

  /** Given the arguments WORKLOAD,... DIR..., runs each once for each data folder and prints a RESULT line for each run. */
  def runWorkload(args: Array[String], kryoClasses: Class[_]*)(workloads: (String, (SparkContext, String) => Checksum)*): Unit = {
    val classNames = kryoClasses.map(_.getName).mkString(",")
    val sc = new SparkContext(new SparkConf().setAppName(args(0)).set("spark.kryo.classesToRegister", classNames))
    for (dir <- args.tail; workload <- args(0).split(",").map(workloads.toMap)) {
      val start = System.nanoTime
      val checksum = workload(sc, dir)
      println(s"""RESULT {"seconds":${(System.nanoTime - start) / 1e9},"checksum":[${checksum.mkString(",")}]}""")
    }
    sc.stop()
  }
}
