// The everyday programs on Scala Spark. Keep in step with workloads.ts.
import bench.Harness._
import java.util.Locale
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{Encoder, Encoders, SparkSession}

object Workloads {
  val Partitions = 8

  /** RDDs have no reader of CSV or JSON, so Spark's own is used. The schema spares it a pass over the file. */
  def read[T](format: String, path: String, encoder: Encoder[T]): RDD[T] =
    SparkSession.builder().getOrCreate().read.format(format).schema(encoder.schema).option("header", true).load(path).as(encoder).rdd

  val EarthRadiusKm = 6371

  case class TripRow(company: String, start: Int, end: Int, zone: Int, fromLat: Double, fromLon: Double, toLat: Double,
    toLon: Double, passengers: Int, fare: Double, tip: Option[Double], payment: String)

  case class Place(lat: Double, lon: Double) {
    def kmTo(other: Place): Double = {
      val a = math.pow(math.sin((other.lat - lat).toRadians / 2), 2) +
        math.cos(lat.toRadians) * math.cos(other.lat.toRadians) * math.pow(math.sin((other.lon - lon).toRadians / 2), 2)
      2 * EarthRadiusKm * math.asin(math.sqrt(a))
    }
  }

  case class Trip(company: String, zone: Int, start: Int, seconds: Int, km: Double, passengers: Int, cents: Long) {
    def hour: Int = start / 3600 % 24
    def kmPerHour: Double = km / (seconds / 3600.0)
    def isPlausible: Boolean = passengers > 0 && seconds >= 60 && kmPerHour < 120
  }
  case class Earnings(trips: Int, metres: Long, cents: Long, longest: Int)

  def toTrip(row: TripRow): Trip = {
    val km = Place(row.fromLat, row.fromLon).kmTo(Place(row.toLat, row.toLon))
    Trip(row.company, row.zone, row.start, row.end - row.start, km, row.passengers, math.round((row.fare + row.tip.getOrElse(0.0)) * 100))
  }

  /** What each taxi company earns in each borough, hour by hour. */
  def taxis(sc: SparkContext, dir: String): Checksum = {
    val zones = sc.textFile(s"$dir/zones.tsv").map(_.split("\t")).map(fields => (fields(0).toInt, fields(1))).collect()
    val boroughs = sc.broadcast(zones.toMap)
    val totals = read("csv", s"$dir/trips.csv", Encoders.product[TripRow])
      .map(toTrip)
      .filter(_.isPlausible)
      .keyBy(trip => (trip.company, boroughs.value.getOrElse(trip.zone, "Unknown"), trip.hour))
      .aggregateByKey(Earnings(0, 0, 0, 0), Partitions)(
        (sum, trip) => Earnings(sum.trips + 1, sum.metres + math.round(trip.km * 1000), sum.cents + trip.cents, sum.longest max trip.seconds),
        (a, b) => Earnings(a.trips + b.trips, a.metres + b.metres, a.cents + b.cents, a.longest max b.longest))
    digest(totals.map { case ((company, borough, hour), t) => s"$company|$borough|$hour ${t.trips} ${t.metres} ${t.cents} ${t.longest}" })
  }

  val LogLine = """^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (\d{3}) (\d+|-) "[^"]*" "([^"]*)"$""".r
  val Robot = "(?i)bot|crawler|spider".r
  val Id = """/\d+""".r

  case class Request(ip: String, method: String, url: String, status: Int, bytes: Long, agent: String)
  case class Hit(route: String, ip: String, status: Int, bytes: Long)
  case class Route(route: String, hits: Int, errors: Int, bytes: Long, people: Int)

  def parseRequest(line: String): Option[Request] = line match {
    case LogLine(ip, _, method, url, status, size, agent) =>
      Some(Request(ip, method, url, status.toInt, if (size == "-") 0 else size.toLong, agent))
    case _ => None
  }

  def routeOf(url: String): String = Id.replaceAllIn(url.split('?')(0), "/:id")

  /** The hundred routes of a web site that most people visit, with their traffic and their errors. */
  def traffic(sc: SparkContext, dir: String): Checksum = {
    val blocked = sc.broadcast(sc.textFile(s"$dir/blocked.txt").collect().toSet)
    val requests = sc.textFile(s"$dir/access.log", Partitions)
      .flatMap(parseRequest)
      .filter(r => !blocked.value.contains(r.ip) && Robot.findFirstIn(r.agent).isEmpty)
      .map(r => Hit(s"${r.method} ${routeOf(r.url)}", r.ip, r.status, r.bytes))
      .cache()
    val visitors = requests.map(hit => (hit.route, hit.ip))
      .distinct(Partitions)
      .mapValues(_ => 1)
      .reduceByKey(_ + _, Partitions)
    val busiest = requests.map(hit => (hit.route, (1, if (hit.status >= 500) 1 else 0, hit.bytes)))
      .reduceByKey((a, b) => (a._1 + b._1, a._2 + b._2, a._3 + b._3), Partitions)
      .join(visitors, Partitions)
      .map { case (route, ((hits, errors, bytes), people)) => Route(route, hits, errors, bytes, people) }
      .takeOrdered(100)(Ordering.by(r => (-r.people, r.route)))
    requests.unpersist()
    digest(sc.parallelize(busiest.toSeq.zipWithIndex.map { case (r, i) => s"$i ${r.route} ${r.people} ${r.hits} ${r.errors} ${r.bytes}" }))
  }

  case class Item(category: String, quantity: Int, price: Int)
  case class Coupon(percent: Int)
  case class Order(customer: Int, placed: String, status: String, currency: String, coupon: Option[Coupon], items: Seq[Item])
  case class Address(country: String)
  case class Customer(id: Int, tier: String, address: Address)
  case class Amounts(net: Long, tax: Long)
  case class Revenue(net: Long, tax: Long, buyers: Int)

  val Dollars = Map("USD" -> 1.0, "EUR" -> 1.08, "GBP" -> 1.27, "SEK" -> 0.095)
  val Untaxed = Set("books", "food")

  def subtotal(items: Seq[Item]): Int = items.foldLeft(0)((sum, item) => sum + item.quantity * item.price)
  def quarterOf(date: String): String = s"${date.substring(0, 4)}-Q${(date.substring(5, 7).toInt + 2) / 3}"

  def invoice(order: Order): Amounts = {
    val rate = Dollars(order.currency) * (1 - order.coupon.fold(0)(_.percent) / 100.0)
    val taxed = order.items.filterNot(item => Untaxed(item.category))
    Amounts(math.round(subtotal(order.items) * rate), math.round(subtotal(taxed) * rate * 0.2))
  }

  /** A shop's revenue, tax and buyers for each quarter, country and tier of customer. */
  def invoices(sc: SparkContext, dir: String): Checksum = {
    val customers = read("json", s"$dir/customers.jsonl", Encoders.product[Customer]).map(c => (c.id, (c.tier, c.address.country)))
    val report = read("json", s"$dir/orders.jsonl", Encoders.product[Order])
      .filter(_.status == "delivered")
      .map(order => ((order.customer, quarterOf(order.placed)), invoice(order)))
      .reduceByKey((a, b) => Amounts(a.net + b.net, a.tax + b.tax), Partitions)
      .map { case ((customer, quarter), amounts) => (customer, (quarter, amounts)) }
      .join(customers, Partitions)
      .map { case (_, ((quarter, Amounts(net, tax)), (tier, country))) => (s"$quarter/$country/$tier", Revenue(net, tax, 1)) }
      .reduceByKey((a, b) => Revenue(a.net + b.net, a.tax + b.tax, a.buyers + b.buyers), Partitions)
    digest(report.map { case (group, Revenue(net, tax, buyers)) => s"$group $net $tax $buyers" })
  }

  class Summary extends Serializable {
    var count = 0
    var sum = 0L
    var min = Long.MaxValue
    var max = Long.MinValue

    def add(value: Long): Summary = {
      count += 1
      sum += value
      if (value < min) min = value
      if (value > max) max = value
      this
    }

    def merge(other: Summary): Summary = {
      count += other.count
      sum += other.sum
      min = math.min(min, other.min)
      max = math.max(max, other.max)
      this
    }

    def mean: Double = sum.toDouble / count
  }
  case class Reading(kind: String, site: String, device: String, hour: Long, tenths: Long, battery: Int)
  case class DeviceHour(site: String, device: String, hour: Long)
  case class Spike(label: String, leap: Double, low: Long)

  def parsePairs(pairs: Array[String]): Map[String, String] =
    pairs.iterator.map { pair =>
      val Array(name, value) = pair.split("=")
      (name, value)
    }.toMap

  def parseReading(line: String): Reading = {
    val Array(head, body, seconds) = line.split(" ")
    val names = head.split(",")
    val tags = parsePairs(names.tail)
    val fields = parsePairs(body.split(","))
    Reading(names.head, tags("site"), tags("device"), seconds.toLong / 3600, math.round(fields("temp").toDouble * 10), fields("battery").toInt)
  }

  /** For each site, the five hours in which a thermometer leapt furthest above its mean. */
  def sensors(sc: SparkContext, dir: String): Checksum = {
    val spikes = sc.textFile(s"$dir/readings.txt", Partitions)
      .filter(line => line.nonEmpty && !line.startsWith("#"))
      .map(parseReading)
      .filter(r => r.kind == "climate" && r.battery >= 5)
      .map(r => (DeviceHour(r.site, r.device, r.hour), r.tenths))
      .aggregateByKey(new Summary, Partitions)(_.add(_), _.merge(_))
      .filter { case (_, s) => s.count >= 10 && s.max - s.mean > 100 }
      .map { case (DeviceHour(site, device, hour), s) => (site, Spike(s"$device@$hour", s.max - s.mean, s.min)) }
      .groupByKey(Partitions)
      .flatMapValues(_.toArray.sortWith((a, b) => if (a.leap != b.leap) a.leap > b.leap else a.label < b.label).take(5))
    digest(spikes.map { case (site, Spike(label, leap, low)) => s"$site $label ${math.round(leap)} $low" })
  }

  val StopWords = Set("the", "and", "it", "a", "is", "was", "this", "of", "to", "for")
  val Negations = Set("not", "never", "don't")
  val Tag = "<[^>]+>".r
  val Punctuation = "[^a-z' ]".r
  val Spaces = """\s+""".r

  case class Review(product: String, stars: Int, words: Array[String], score: Int)

  def tokenize(text: String): Array[String] = {
    val plain = Punctuation.replaceAllIn(Tag.replaceAllIn(text, " ").toLowerCase(Locale.ROOT), "")
    Spaces.split(plain.trim).filterNot(StopWords)
  }

  def sentiment(words: Array[String], lexicon: Map[String, Int]): Int = {
    var score = 0
    var negated = false
    for (word <- words) {
      val weight = lexicon.getOrElse(word, 0)
      score += (if (negated) -weight else weight)
      negated = Negations(word)
    }
    score
  }

  /** The products whose reviews read worst, and the phrases that are most common in angry reviews. */
  def reviews(sc: SparkContext, dir: String): Checksum = {
    val weights = sc.textFile(s"$dir/lexicon.tsv").collect().map { line =>
      val Array(word, weight) = line.split("\t")
      (word, weight.toInt)
    }
    val lexicon = sc.broadcast(weights.toMap)
    val scored = sc.textFile(s"$dir/reviews.tsv", Partitions).map { line =>
      val fields = line.split("\t")
      val words = tokenize(fields(2))
      Review(fields(0), fields(1).toInt, words, sentiment(words, lexicon.value))
    }
    val worst = scored.map(review => (review.product, (review.score, 1)))
      .reduceByKey((a, b) => (a._1 + b._1, a._2 + b._2), Partitions)
      .filter { case (_, (_, count)) => count >= 5 }
      .takeOrdered(50)(Ordering.by { case (product, (score, count)) => (score.toDouble / count, product) })
    val phrases = scored.filter(review => review.stars <= 2 && review.score <= 0)
      .flatMap(review => (1 until review.words.length).map(i => s"${review.words(i - 1)} ${review.words(i)}"))
      .map(phrase => (phrase, 1))
      .reduceByKey(_ + _, Partitions)
      .takeOrdered(200)(Ordering.by { case (phrase, count) => (-count, phrase) })
    val lines = worst.map { case (product, (score, count)) => s"$product $score $count" } ++
      phrases.map { case (phrase, count) => s"$phrase $count" }
    digest(sc.parallelize(lines.toSeq.zipWithIndex.map { case (line, i) => s"$i $line" }))
  }

  def main(args: Array[String]): Unit = runWorkload(args,
    classOf[Earnings], classOf[Route], classOf[Amounts], classOf[Revenue], classOf[Summary], classOf[DeviceHour], classOf[Spike])(
    "taxis" -> taxis, "traffic" -> traffic, "invoices" -> invoices, "sensors" -> sensors, "reviews" -> reviews)
}
