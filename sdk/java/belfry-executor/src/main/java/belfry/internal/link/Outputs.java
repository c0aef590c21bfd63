package belfry.internal.link;

import belfry.internal.Json;
import belfry.internal.Text;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The values that a run sets for later steps, within the link's rules. Its run's lock guards it.
 */
final class Outputs {
  private static final int MAX_COUNT = 64;
  private static final int MAX_NAME = 64;
  private static final int MAX_SIZE = 256 << 10; // bytes of all names and values
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1," + MAX_NAME + "}");

  private final Map<String, String> values = new LinkedHashMap<>();
  private int size;

  /** Why the first that was refused was, or null. It fails the run. */
  String refusal;

  void set(String name, Object value) {
    try {
      keep(name, value);
    } catch (IllegalArgumentException e) {
      String cause = "output '" + Text.cut(String.valueOf(name), MAX_NAME) + "': " + e.getMessage();
      refusal = refusal == null ? cause : refusal;
      throw new IllegalArgumentException(cause);
    }
  }

  Map<String, String> values() {
    return Collections.unmodifiableMap(values);
  }

  private void keep(String name, Object value) {
    require(
        name != null && NAME.matcher(name).matches(),
        "a name has 1 to " + MAX_NAME + " letters, digits, '_' and '-'");
    String text = value instanceof CharSequence ? value.toString() : Json.encode(value);
    require(value != null && Text.repair(text).equals(text), "its value must be UTF-8 text");
    String former = values.get(name);
    require(
        former != null || values.size() < MAX_COUNT, "a run has at most " + MAX_COUNT + " outputs");
    long sum =
        (long) size + Text.size(text) + (former == null ? name.length() : -Text.size(former));
    require(sum <= MAX_SIZE, "a run's outputs have at most " + (MAX_SIZE >> 10) + " KiB in all");
    values.put(name, text);
    size = (int) sum;
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalArgumentException(rule);
    }
  }
}
