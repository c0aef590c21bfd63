package belfry.spring.scheduled;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what Spring takes in a cron and the node does not. The node's own refusal comes after the
 * start, when the method has been taken from Spring and would run nowhere.
 */
final class CronLimits {
  private static final int[] LARGEST_STEPS = {59, 59, 23, 31, 12, 7}; // by field
  private static final int DAY = 3;
  private static final int WEEKDAY = 5;

  private CronLimits() {}

  /** For an expression that Spring has read. Throws an IllegalArgumentException with the cause. */
  static void check(String cron) {
    String[] fields = cron.trim().split("\\s+", -1);
    if (fields.length != LARGEST_STEPS.length) { // It is a macro.
      return;
    }
    for (int i = 0; i < fields.length; i++) {
      checkNumbers(cron, fields[i], "/", LARGEST_STEPS[i]);
    }
    checkNumbers(cron, fields[DAY], "L-", 30);
    checkNumbers(cron, fields[WEEKDAY], "#", 5);
    if (fields[WEEKDAY].contains(",") && fields[WEEKDAY].matches(".*[#Ll].*")) {
      throw refusal(cron, "a list of weekdays has no '#' or 'L', so give each its own @Scheduled");
    }
    if (cron.contains("+")) {
      throw refusal(cron, "a number has no '+'");
    }
  }

  private static void checkNumbers(String cron, String field, String prefix, int largest) {
    Matcher number = Pattern.compile(prefix + "([0-9]+)", Pattern.CASE_INSENSITIVE).matcher(field);
    while (number.find()) {
      if (Long.parseLong(number.group(1)) > largest) {
        throw refusal(cron, "in '" + field + "', at most " + largest + " follows '" + prefix + "'");
      }
    }
  }

  private static IllegalArgumentException refusal(String cron, String cause) {
    return new IllegalArgumentException("Belfry cannot follow '" + cron + "': " + cause);
  }
}
