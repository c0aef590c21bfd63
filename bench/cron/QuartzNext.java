import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.quartz.CronExpression;

/** Times Quartz as next.c times Belfry: the same rows, and the best of as many rounds. */
public class QuartzNext {
  static final int INSTANTS = 5;
  static final int ROUNDS = 100;

  record Vector(String text, TimeZone zone, Date after) {}

  public static void main(String[] arguments) throws Exception {
    List<Vector> vectors =
        Files.readAllLines(Path.of(arguments[0])).stream()
            .map(line -> line.split("\t"))
            .filter(row -> row[0].contains("?"))
            .map(
                row ->
                    new Vector(
                        row[0], TimeZone.getTimeZone(row[1]), Date.from(Instant.parse(row[2]))))
            .toList();
    CronExpression[] crons = new CronExpression[vectors.size()];
    long parseNs = Long.MAX_VALUE, nextNs = Long.MAX_VALUE, calls = 0, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      for (int row = 0; row < crons.length; row++) {
        crons[row] = new CronExpression(vectors.get(row).text());
        crons[row].setTimeZone(vectors.get(row).zone());
      }
      long parsed = System.nanoTime();
      calls = sum = 0;
      for (int row = 0; row < crons.length; row++) {
        Date at = vectors.get(row).after();
        for (int i = 0; i < INSTANTS; i++) {
          calls++;
          at = crons[row].getTimeAfter(at);
          if (at == null) break;
          sum += at.getTime() / 1000;
        }
      }
      nextNs = Math.min(nextNs, System.nanoTime() - parsed);
      parseNs = Math.min(parseNs, parsed - start);
    }
    System.out.printf(
        Locale.ROOT,
        "{\"parse_ns\": %.1f, \"next_ns\": %.1f, \"calls\": %d, \"sum\": %d}%n",
        (double) parseNs / crons.length,
        (double) nextNs / calls,
        calls,
        sum);
  }
}
