// Java's Avro library as a counterpart. With its jars (PySpark has them) on the class path:
//   java Files.java write FOLDER     makes the files of this folder
//   java Files.java print FILE...    prints each file's schema and records

import java.io.File;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;

public class Files {
  static Schema parse(String text) {
    return new Schema.Parser().parse(text.replace('\'', '"'));
  }

  static final Schema ROW = parse("""
      {'type': 'record', 'name': 'Row', 'namespace': 'shop', 'fields': [
        {'name': 'id', 'type': 'long'},
        {'name': 'suit', 'type': {'type': 'enum', 'name': 'Suit', 'symbols': ['SPADES', 'HEARTS']}},
        {'name': 'price', 'type': {'type': 'bytes', 'logicalType': 'decimal', 'precision': 30, 'scale': 2}},
        {'name': 'day', 'type': {'type': 'int', 'logicalType': 'date'}},
        {'name': 'at', 'type': {'type': 'long', 'logicalType': 'timestamp-micros'}},
        {'name': 'local', 'type': ['null', {'type': 'long', 'logicalType': 'local-timestamp-millis'}], 'default': null},
        {'name': 'wide', 'type': ['int', 'long']},
        {'name': 'either', 'type': ['null', 'int', 'string']},
        {'name': 'tags', 'type': {'type': 'map', 'values': 'int'}},
        {'name': 'home', 'type': ['null', {'type': 'record', 'name': 'Place', 'fields': [{'name': 'city', 'type': 'string'}]}]},
        {'name': 'past', 'type': {'type': 'array', 'items': 'Place'}}]}""");

  static GenericRecord record(Schema schema, Object... values) {
    var record = new GenericData.Record(schema);
    for (int i = 0; i < values.length; i++) record.put(i, values[i]);
    return record;
  }

  static void write(String folder, String name, String codec, GenericRecord... records) throws Exception {
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.fromString(codec)).create(records[0].getSchema(), new File(folder, name + ".avro"));
      for (var record : records) {
        writer.append(record);
        writer.sync();
      }
    }
  }

  static void writeAll(String folder) throws Exception {
    var place = ROW.getField("past").schema().getElementType();
    var suit = new GenericData.EnumSymbol(ROW.getField("suit").schema(), "HEARTS");
    var price = ByteBuffer.wrap(new BigInteger("-1234567890123456789012").toByteArray());
    var first = record(ROW, -9007199254740991L, suit, price, -719162, -1L, 1798859045678L, 7, "x",
        Map.of("__proto__", 1), record(place, "Oslo"), List.of(record(place, "Bern")));
    var second = record(ROW, Long.MAX_VALUE, suit, price, 0, 0L, null, 4503599627370497L, 0, Map.of(), null, List.of());
    for (var codec : List.of("null", "deflate", "snappy", "bzip2", "zstandard", "xz")) write(folder, codec, codec, first, second);
    var node = parse("{'type': 'record', 'name': 'Node', 'fields': [{'name': 'next', 'type': ['null', 'Node']}]}");
    write(folder, "recursive", "null", record(node));
  }

  static void print(String file) throws Exception {
    var data = new GenericData();
    data.addLogicalTypeConversion(new Conversions.DecimalConversion());
    data.addLogicalTypeConversion(new TimeConversions.DateConversion());
    data.addLogicalTypeConversion(new TimeConversions.TimestampMicrosConversion());
    data.addLogicalTypeConversion(new TimeConversions.LocalTimestampMicrosConversion());
    try (var reader = new DataFileReader<>(new File(file), new GenericDatumReader<>(null, null, data))) {
      System.out.println(reader.getSchema());
      for (var record : reader) System.out.println(data.toString(record));
    }
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("write")) writeAll(args[1]);
    else for (int i = 1; i < args.length; i++) print(args[i]);
  }
}
