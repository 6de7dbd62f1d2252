// The five programs on Scala Spark. Keep in step with workloads.ts.
import bench.Harness._
import java.time.temporal.TemporalAdjusters
import java.time.{DayOfWeek, Instant, LocalDate, ZoneOffset}
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{Encoder, Encoders, SparkSession}
import scala.collection.mutable

object Workloads {
  val Partitions = 8

  /** RDDs have no reader of CSV or JSON, so Spark's own is used. The schema spares it a pass over the file. */
  def read[T](format: String, path: String, encoder: Encoder[T]): RDD[T] =
    SparkSession.builder().getOrCreate().read.format(format).schema(encoder.schema).option("header", true).load(path).as(encoder).rdd

  // matches

  case class Player(hero: String, kills: Int, deaths: Int, assists: Int, gold: Int)
  case class Team(won: Boolean, players: List[Player])
  case class Match(mode: String, seconds: Int, teams: List[Team])
  case class DuoStats(games: Int, wins: Int, gold: Long, bestKills: Int)

  def pairsOf[T](items: List[T]): List[(T, T)] = items match {
    case first :: rest => rest.map((first, _)) ::: pairsOf(rest)
    case Nil => Nil
  }

  def parsePlayer(text: String): Player = {
    val Array(hero, score, gold) = text.split(":")
    val Array(kills, deaths, assists) = score.split("/")
    Player(hero, kills.toInt, deaths.toInt, assists.toInt, gold.toInt)
  }

  def parseMatch(line: String): Match = {
    val fields = line.split('|')
    val teams = fields.toList.drop(4).zipWithIndex.map { case (side, i) => Team(i == fields(3).toInt, side.split(",").toList.map(parsePlayer)) }
    Match(fields(1), fields(2).toInt, teams)
  }

  def matches(sc: SparkContext, dir: String): Checksum = {
    val duos = sc.textFile(s"$dir/matches.txt", Partitions)
      .map(parseMatch)
      .filter(m => m.mode != "custom" && m.seconds >= 300)
      .flatMap(m => m.teams.map((m.mode, _)))
      .filter { case (_, team) => team.players.forall(p => p.kills + p.assists > 0) }
      .flatMap { case (mode, Team(won, players)) =>
        pairsOf(players.sortBy(_.hero)).map { case (a, b) =>
          (s"$mode/${a.hero}/${b.hero}", DuoStats(1, if (won) 1 else 0, a.gold + b.gold, a.kills max b.kills))
        }
      }
      .reduceByKey((a, b) => DuoStats(a.games + b.games, a.wins + b.wins, a.gold + b.gold, a.bestKills max b.bestKills), Partitions)
      .mapValues(stats => (stats, 1000L * stats.wins / stats.games))
      .filter { case (_, (stats, perMille)) => stats.games >= 5 && perMille > 500 }
    digest(duos.map { case (duo, (s, perMille)) => s"$duo ${s.games} $perMille ${s.gold} ${s.bestKills}" })
  }

  // claims

  case class Plan(deductible: Int, coinsurance: Int, copay: Int, ceiling: Int)

  val Plans = Map(
    "bronze" -> Plan(600000, 40, 5000, 900000),
    "silver" -> Plan(350000, 30, 3500, 750000),
    "gold" -> Plan(120000, 20, 2500, 500000),
    "platinum" -> Plan(0, 10, 1000, 250000))

  class Account(val plan: Plan) {
    private var deductibleMet = 0
    private var spent = 0

    def atCeiling: Boolean = spent >= plan.ceiling

    def shareOf(cents: Int): Int = {
      val deductible = cents min (plan.deductible - deductibleMet)
      deductibleMet += deductible
      deductible + (cents - deductible) * plan.coinsurance / 100
    }

    def settle(claim: Claim): Payout = {
      val owed = claim.memberCost(this) min (plan.ceiling - spent)
      spent += owed
      Payout(1, claim.allowed - owed, owed, if (atCeiling) 1 else 0)
    }
  }

  case class Bill(id: Int, member: String, plan: String, date: String, provider: String, inNetwork: Boolean, cents: Int)

  sealed abstract class Claim extends Ordered[Claim] with Serializable {
    def bill: Bill
    def allowed: Int = bill.cents * (if (bill.inNetwork) 80 else 55) / 100
    def memberCost(account: Account): Int

    def compare(other: Claim): Int = {
      val byDate = bill.date.compareTo(other.bill.date)
      if (byDate != 0) byDate else bill.id - other.bill.id
    }
  }

  object Claim {
    def parse(line: String): Claim = {
      val Array(id, member, plan, date, kind, provider, network, cents, detail) = line.split("\t")
      val bill = Bill(id.toInt, member, plan, date, provider, network == "Y", cents.toInt)
      kind match {
        case "VISIT" => Visit(bill, detail)
        case "RX" => Prescription(bill, detail.toInt)
        case "STAY" => Stay(bill, detail.toInt)
        case _ => throw new IllegalArgumentException(s"Unknown kind of claim: $kind")
      }
    }
  }

  case class Visit(bill: Bill, level: String) extends Claim {
    def memberCost(account: Account): Int = level match {
      case "preventive" => 0
      case "primary" => allowed min account.plan.copay
      case _ => account.shareOf(allowed)
    }
  }

  case class Prescription(bill: Bill, tier: Int) extends Claim {
    def memberCost(account: Account): Int = if (tier < 3) allowed min (tier * 1000) else account.shareOf(allowed)
  }

  case class Stay(bill: Bill, nights: Int) extends Claim {
    override def allowed: Int = super.allowed min (nights * 300000)
    def memberCost(account: Account): Int = account.shareOf(allowed)
  }

  case class Payout(claims: Int, insurer: Long, member: Long, capped: Int) {
    def +(other: Payout): Payout = Payout(claims + other.claims, insurer + other.insurer, member + other.member, capped + other.capped)
    override def toString: String = s"$claims $insurer $member $capped"
  }

  def claims(sc: SparkContext, dir: String): Checksum = {
    val payouts = sc.textFile(s"$dir/claims.tsv", Partitions)
      .map(Claim.parse)
      .keyBy(_.bill.member)
      .groupByKey(Partitions)
      .flatMap { case (_, year) =>
        val account = new Account(Plans(year.head.bill.plan))
        year.toArray.sorted.iterator.map(claim => (claim.bill.provider, account.settle(claim)))
      }
      .reduceByKey(_ + _, Partitions)
    digest(payouts.map { case (provider, payout) => s"$provider $payout" })
  }

  // genome

  final val K = 15
  final val MinQuality = 20
  final val Window = 4
  final val MinLength = 40

  def trimmedLength(qualities: String): Int = {
    var total = 0
    var i = 0
    while (i < qualities.length) {
      total += qualities.charAt(i) - 33
      if (i >= Window) total -= qualities.charAt(i - Window) - 33
      if (i >= Window - 1 && total < MinQuality * Window) return i - Window + 1
      i += 1
    }
    qualities.length
  }

  def baseCode(base: Char): Int = base match {
    case 'A' => 0
    case 'C' => 1
    case 'G' => 2
    case 'T' => 3
    case _ => -1
  }

  def genome(sc: SparkContext, dir: String): Checksum = {
    val spectrum = sc.textFile(s"$dir/reads.tsv", Partitions)
      .mapPartitions { lines =>
        val counts = mutable.LongMap.empty[Int]
        val mask = (1 << (2 * K)) - 1
        for (line <- lines) {
          val fields = line.split("\t")
          val bases = fields(1)
          val length = trimmedLength(fields(2))
          if (length >= MinLength) {
            var forward, reverse, run, i = 0
            while (i < length) {
              val code = baseCode(bases.charAt(i))
              if (code < 0) run = 0
              else {
                forward = ((forward << 2) | code) & mask
                reverse = (reverse >>> 2) | ((3 - code) << (2 * K - 2))
                run += 1
                if (run >= K) {
                  val kmer = math.min(forward, reverse).toLong
                  counts(kmer) = counts.getOrElse(kmer, 0) + 1
                }
              }
              i += 1
            }
          }
        }
        counts.iterator
      }
      .reduceByKey(_ + _, Partitions)
      .map { case (kmer, count) =>
        var gc, i = 0
        while (i < K) {
          val code = (kmer >> (2 * i)) & 3
          if (code == 1 || code == 2) gc += 1
          i += 1
        }
        ((count, gc), 1)
      }
      .reduceByKey(_ + _, Partitions)
    digest(spectrum.map { case ((count, gc), kmers) => s"$count $gc $kmers" })
  }

  // exams

  case class Student(studentId: String, name: String, district: String, year: Int, freeMeals: Boolean)
  case class Result(studentId: String, subject: String, term: String, paper: Int, marks: Option[Int], outOf: Int, minutesLate: Int)
  case class Background(district: String, year: Int, freeMeals: Boolean)
  case class Score(subject: String, percent: Int)
  case class Tally(var total: Long, grades: Array[Int])

  val GradeBoundaries = Array(80, 70, 60, 50, 40, 0)

  def exams(sc: SparkContext, dir: String): Checksum = {
    val students = read("csv", s"$dir/students.csv", Encoders.product[Student])
      .map(s => (s.studentId, Background(s.district, s.year, s.freeMeals)))
    val results = read("csv", s"$dir/results.csv", Encoders.product[Result])
      .filter(r => r.marks.isDefined && r.minutesLate <= 15)
      .map(r => (r.studentId, Score(r.subject, r.marks.get * 100 / r.outOf)))
    val report = results.join(students, Partitions)
      .map { case (_, (result, student)) => ((student.district, student.year, result.subject, student.freeMeals), result.percent) }
      .aggregateByKey(Tally(0, new Array[Int](GradeBoundaries.length)), Partitions)(
        (tally, percent) => {
          tally.total += percent
          val grade = GradeBoundaries.indexWhere(percent >= _)
          tally.grades(grade) += 1
          tally
        },
        (a, b) => Tally(a.total + b.total, Array.tabulate(a.grades.length)(i => a.grades(i) + b.grades(i))))
    digest(report.map { case (group, Tally(total, grades)) => s"${group.productIterator.mkString("|")} $total ${grades.mkString(",")}" })
  }

  // charts

  case class Track(id: String, title: String, artist: String, durationMs: Int, released: String)
  case class User(id: Int, country: String, plan: String)
  case class Play(playedAt: String, trackId: String, user: User, msPlayed: Int, device: String, context: Option[String])
  case class Listing(artist: String, durationMs: Int, released: Long)
  case class Entry(artist: String, points: Int)

  val NewReleaseMs = 90L * 24 * 60 * 60 * 1000
  val LastFriday = TemporalAdjusters.previousOrSame(DayOfWeek.FRIDAY)

  def chartWeek(time: Instant): String = LocalDate.ofInstant(time, ZoneOffset.UTC).`with`(LastFriday).toString

  def charts(sc: SparkContext, dir: String): Checksum = {
    val tracks = read("json", s"$dir/tracks.jsonl", Encoders.product[Track]).collect()
    val catalogue = sc.broadcast(tracks.map { t =>
      (t.id, Listing(t.artist, t.durationMs, LocalDate.parse(t.released).atStartOfDay(ZoneOffset.UTC).toInstant.toEpochMilli))
    }.toMap)
    val top = read("json", s"$dir/plays.jsonl", Encoders.product[Play])
      .filter(play => play.msPlayed >= 30000 && catalogue.value.contains(play.trackId))
      .map { play =>
        val track = catalogue.value(play.trackId)
        val playedAt = Instant.parse(play.playedAt)
        var points = if (play.user.plan == "premium") 6 else 2
        if (play.context.contains("autoplay")) points /= 2
        if (play.msPlayed >= track.durationMs) points += 1
        if (playedAt.toEpochMilli - track.released < NewReleaseMs) points *= 2
        ((play.user.country, chartWeek(playedAt), track.artist), points)
      }
      .reduceByKey(_ + _, Partitions)
      .map { case ((country, week, artist), points) => (s"$country $week", Entry(artist, points)) }
      .groupByKey(Partitions)
      .flatMap { case (chart, entries) =>
        entries.toArray
          .sortWith((a, b) => if (a.points != b.points) a.points > b.points else a.artist < b.artist)
          .take(10)
          .zipWithIndex
          .map { case (Entry(artist, points), i) => s"$chart #${i + 1} $artist $points" }
      }
    digest(top)
  }

  def main(args: Array[String]): Unit = runWorkload(args,
    classOf[DuoStats], classOf[Bill], classOf[Visit], classOf[Prescription], classOf[Stay], classOf[Payout],
    classOf[Background], classOf[Score], classOf[Tally], classOf[Listing], classOf[Entry], classOf[(_, _, _)], classOf[(_, _, _, _)])(
    "matches" -> matches, "claims" -> claims, "genome" -> genome, "exams" -> exams, "charts" -> charts)
}
