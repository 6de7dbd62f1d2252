// The programs on Scala Spark. Keep in step with workloads.ts.
import bench.Harness._
import java.util.Locale
import org.apache.spark.SparkContext
import scala.collection.mutable

object Workloads {
  val Partitions = 8

  case class Click(time: Long, visitor: String, campaign: Option[String], action: String, page: String, cents: Int) {
    def follows(previous: Click): Boolean = time - previous.time <= 1800000
  }
  case class Totals(visits: Int, pages: Int, carts: Int, cents: Long)

  def parseClick(line: String): Click = {
    val Array(time, visitor, campaign, action, page, cents) = line.split("\t")
    Click(time.toLong, visitor, Option.when(campaign.nonEmpty)(campaign), action, page, cents.toInt)
  }

  def splitVisits(clicks: Iterable[Click]): mutable.ArrayBuffer[mutable.ArrayBuffer[Click]] = {
    val visits = mutable.ArrayBuffer[mutable.ArrayBuffer[Click]]()
    for (click <- clicks.toArray.sortWith(_.time < _.time)) {
      if (visits.isEmpty || !click.follows(visits.last.last)) visits += mutable.ArrayBuffer()
      visits.last += click
    }
    visits
  }

  /** Cuts click events into visits, and totals how far the visits that each campaign brought got. */
  def funnel(sc: SparkContext, dir: String): Checksum = {
    val totals = sc.textFile(s"$dir/clicks.tsv", Partitions)
      .map(parseClick)
      .groupBy((click: Click) => click.visitor, Partitions)
      .flatMap { case (_, clicks) => splitVisits(clicks) }
      .map { visit =>
        val campaign = visit.find(_.campaign.isDefined).flatMap(_.campaign).getOrElse("direct")
        val carts = if (visit.exists(_.action == "cart")) 1 else 0
        (campaign, Totals(1, visit.map(_.page).toSet.size, carts, visit.foldLeft(0L)(_ + _.cents)))
      }
      .reduceByKey((a, b) => Totals(a.visits + b.visits, a.pages + b.pages, a.carts + b.carts, a.cents + b.cents), Partitions)
    digest(totals.map { case (campaign, t) => s"$campaign ${t.visits} ${t.pages} ${t.carts} ${t.cents}" })
  }

  case class Keyword(term: String, score: Long)
  val NotLetters = "[^a-z]+".r

  /** The five most telling terms of each article. */
  def tfidf(sc: SparkContext, dir: String): Checksum = {
    val articles = sc.textFile(s"$dir/articles.tsv", Partitions)
    val total = articles.count().toDouble
    val frequencies = articles
      .flatMap { line =>
        val Array(id, body) = line.split("\t")
        NotLetters.split(body.toLowerCase(Locale.ROOT)).filter(_.length > 2).map(term => ((term, id.toInt), 1))
      }
      .reduceByKey(_ + _, Partitions)
      .map { case ((term, id), count) => (term, (id, count)) }
    val rarities = frequencies.mapValues(_ => 1)
      .reduceByKey(_ + _, Partitions)
      .mapValues(articlesWithTerm => math.log(total / articlesWithTerm))
    val keywords = frequencies.join(rarities, Partitions)
      .map { case (term, ((id, count), rarity)) => (id, Keyword(term, math.round(1000 * count * rarity))) }
      .groupByKey(Partitions)
      .mapValues(_.toArray.sortWith((a, b) => if (a.score != b.score) a.score > b.score else a.term < b.term).take(5))
    digest(keywords.map { case (id, terms) => s"$id ${terms.map(k => s"${k.term}:${k.score}").mkString(" ")}" })
  }

  /** Each two different items of an array, in their order there. */
  def pairsOf(items: Array[Int]): Iterator[(Int, Int)] =
    for (i <- items.indices.iterator; j <- (i + 1 until items.length).iterator) yield (items(i), items(j))

  /** How many triangles of friends each person is in. */
  def triangles(sc: SparkContext, dir: String): Checksum = {
    val edges = sc.textFile(s"$dir/friends.txt", Partitions)
      .map(_.split(" ").map(_.toInt))
      .filter(ends => ends(0) != ends(1))
      .map(ends => (ends(0) max ends(1), ends(0) min ends(1)))
      .distinct(Partitions)
      .cache()
    val wedges = edges.groupByKey(Partitions)
      .flatMap { case (person, friends) => pairsOf(friends.toArray.sorted.reverse).map(ends => (ends, person)) }
    val counts = wedges.join(edges.map(edge => (edge, true)), Partitions)
      .flatMap { case ((a, b), (c, _)) => Iterator(a, b, c) }
      .map(person => (person, 1))
      .reduceByKey(_ + _, Partitions)
    val checksum = digest(counts.map { case (person, count) => s"$person $count" })
    edges.unpersist()
    checksum
  }

  case class Suggestion(item: Int, score: Double)

  def bestSuggestions(all: Array[Suggestion]): Array[Suggestion] =
    all.sortWith((a, b) => if (a.score != b.score) a.score > b.score else a.item < b.item).take(5)

  /** For each item, the five that are most often bought with it, by the Jaccard index of their orders. */
  def recommend(sc: SparkContext, dir: String): Checksum = {
    val baskets = sc.textFile(s"$dir/purchases.csv", Partitions)
      .map { line =>
        val Array(order, item) = line.split(",")
        (order.toInt, item.toInt)
      }
      .aggregateByKey(mutable.HashSet[Int](), Partitions)(_ += _, _ ++= _)
      .map { case (_, items) => items.toArray.sorted }
      .cache()
    val orders = sc.broadcast(baskets.flatMap(_.iterator).countByValue().toMap)
    val suggestions = baskets.flatMap(pairsOf)
      .map(pair => (pair, 1))
      .reduceByKey(_ + _, Partitions)
      .flatMap { case ((a, b), together) =>
        val score = together.toDouble / (orders.value(a) + orders.value(b) - together)
        Iterator((a, Suggestion(b, score)), (b, Suggestion(a, score)))
      }
      .aggregateByKey(Array[Suggestion](), Partitions)((best, next) => bestSuggestions(best :+ next), (a, b) => bestSuggestions(a ++ b))
    val checksum = digest(suggestions.map { case (item, best) => s"$item ${best.map(_.item).mkString(" ")}" })
    baskets.unpersist()
    checksum
  }

  case class Listing(name: String, category: String)
  case class Sale(date: String, region: String, sku: String, quantity: Int, price: Int)
  case class Shelf(region: String, category: String, name: String)
  case class Revenue(name: String, cents: Long)

  /** The ten products with the most revenue in each region and category, those no longer in the catalogue included. */
  def bestsellers(sc: SparkContext, dir: String): Checksum = {
    val products = sc.textFile(s"$dir/products.csv", Partitions).map { line =>
      val Array(sku, name, category) = line.split(",")
      (sku, Listing(name, category))
    }
    val sales = sc.textFile(s"$dir/sales.csv", Partitions)
      .filter(!_.startsWith("date,"))
      .map { line =>
        val Array(date, region, sku, quantity, price) = line.split(",")
        Sale(date, region, sku, quantity.toInt, price.toInt)
      }
      .filter(sale => sale.quantity > 0 && sale.date >= "2024-02-01")
    val leaders = sales.keyBy(_.sku)
      .leftOuterJoin(products, Partitions)
      .map { case (sku, (sale, product)) =>
        (Shelf(sale.region, product.fold("unlisted")(_.category), product.fold(sku)(_.name)), sale.quantity.toLong * sale.price)
      }
      .reduceByKey(_ + _, Partitions)
      .map { case (Shelf(region, category, name), cents) => ((region, category), Revenue(name, cents)) }
      .groupByKey(Partitions)
      .flatMapValues(_.toArray.sortWith((a, b) => if (a.cents != b.cents) a.cents > b.cents else a.name < b.name).take(10).zipWithIndex)
    digest(leaders.map { case ((region, category), (Revenue(name, cents), rank)) => s"$region $category $rank $name $cents" })
  }

  val Word = "\\p{L}+".r

  /** A numbered dictionary of the words in Latin, Cyrillic and Japanese posts, with the places where each stands. */
  def index(sc: SparkContext, dir: String): Checksum = {
    val entries = sc.textFile(s"$dir/posts.tsv", Partitions)
      .flatMap { line =>
        val Array(id, body) = line.split("\t")
        Word.findAllIn(body.toLowerCase(Locale.ROOT)).zipWithIndex.map { case (word, position) => (word, (id.toInt, position)) }
      }
      .groupByKey(Partitions)
      .mapValues(_.toArray.sorted.map { case (id, position) => s"$id:$position" }.mkString(","))
      .sortByKey(true, Partitions)
      .zipWithIndex()
    digest(entries.map { case ((word, places), number) => s"$number $word $places" })
  }

  def main(args: Array[String]): Unit = runWorkload(args,
    classOf[Click], classOf[Totals], classOf[Keyword], classOf[Suggestion], classOf[Array[Suggestion]], classOf[mutable.HashSet[_]],
    classOf[Listing], classOf[Sale], classOf[Shelf], classOf[Revenue])(
    "funnel" -> funnel, "tfidf" -> tfidf, "triangles" -> triangles, "recommend" -> recommend,
    "bestsellers" -> bestsellers, "index" -> index)
}
