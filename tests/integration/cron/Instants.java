import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.Scanner;
import java.util.TimeZone;
import java.util.function.UnaryOperator;

/** For each expression on standard input, prints a library's eight next instants, or "refused". */
public class Instants {
  static UnaryOperator<Instant> quartz(String text) throws Exception {
    var cron = new org.quartz.CronExpression(text);
    cron.setTimeZone(TimeZone.getTimeZone("UTC"));
    return at -> {
      Date next = cron.getTimeAfter(Date.from(at));
      return next == null ? null : next.toInstant();
    };
  }

  static UnaryOperator<Instant> spring(String text) {
    var cron = org.springframework.scheduling.support.CronExpression.parse(text);
    return at -> {
      ZonedDateTime next = cron.next(at.atZone(ZoneOffset.UTC));
      return next == null ? null : next.toInstant();
    };
  }

  /** The arguments are the dialect, and the instant to start after. */
  public static void main(String[] arguments) {
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); System.out.println()) {
      String text = lines.nextLine();
      UnaryOperator<Instant> next;
      try {
        next = arguments[0].equals("quartz") ? quartz(text) : spring(text);
      } catch (Exception refusal) {
        System.out.print("refused");
        continue;
      }
      Instant at = Instant.parse(arguments[1]);
      for (int i = 0; i < 8 && (at = next.apply(at)) != null; i++) {
        System.out.print(at + " ");
      }
    }
  }
}
