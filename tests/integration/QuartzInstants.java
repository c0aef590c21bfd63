import java.time.Instant;
import java.util.Date;
import java.util.Scanner;
import java.util.TimeZone;
import org.quartz.CronExpression;

/** For each expression on standard input, prints Quartz's eight instants after the argument. */
public class QuartzInstants {
  public static void main(String[] arguments) throws Exception {
    for (Scanner lines = new Scanner(System.in, "UTF-8"); lines.hasNextLine(); ) {
      CronExpression cron = new CronExpression(lines.nextLine());
      cron.setTimeZone(TimeZone.getTimeZone("UTC"));
      Date at = Date.from(Instant.parse(arguments[0]));
      for (int i = 0; i < 8; i++) {
        at = cron.getTimeAfter(at);
        System.out.print(at.toInstant() + " ");
      }
      System.out.println();
    }
  }
}
