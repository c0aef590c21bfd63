package belfry.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A JSON object. The SDK has its own, so that it cannot clash with an application's JSON library.
 *
 * <p>An absent key reads as zero, false or empty. A value of another type than is asked for, like
 * text that is not JSON, is an {@link IllegalArgumentException}.
 */
public final class Json {
  private final Map<String, Object> fields = new LinkedHashMap<>();

  public static Json parse(String text) {
    return as(Json.class, "the text", new JsonParser(text).document());
  }

  /** If parsed: a Json, a List, a String, a Long, a Double, a Boolean or null. */
  public Object get(String key) {
    return fields.get(key);
  }

  /** Takes what {@link #get} gives, and any Map, Collection or Number. Null removes the key. */
  public Json put(String key, Object value) {
    if (value == null) {
      fields.remove(key);
    } else {
      fields.put(key, value);
    }
    return this;
  }

  public boolean has(String key) {
    return fields.containsKey(key);
  }

  public String text(String key) {
    return getAs(key, String.class, "");
  }

  public long number(String key) {
    return getAs(key, Number.class, 0).longValue();
  }

  public double decimal(String key) {
    return getAs(key, Number.class, 0).doubleValue();
  }

  public boolean flag(String key) {
    return getAs(key, Boolean.class, false);
  }

  public Json object(String key) {
    return has(key) ? as(Json.class, key, fields.get(key)) : new Json();
  }

  public <T> List<T> list(String key, Class<T> type) {
    List<T> items = new ArrayList<>();
    for (Object item : getAs(key, List.class, Collections.emptyList())) {
      items.add(as(type, key, item));
    }
    return items;
  }

  /** Reads each object of a list. */
  public <T> List<T> objects(String key, Function<Json, T> reader) {
    List<T> items = new ArrayList<>();
    list(key, Json.class).forEach(item -> items.add(reader.apply(item)));
    return items;
  }

  /** An object of strings, as a map that cannot be changed. */
  public Map<String, String> texts(String key) {
    if (!has(key)) {
      return Collections.emptyMap();
    }
    Map<String, String> texts = new LinkedHashMap<>();
    object(key).fields.forEach((name, value) -> texts.put(name, as(String.class, key, value)));
    return Collections.unmodifiableMap(texts);
  }

  private <T> T getAs(String key, Class<T> type, T absent) {
    Object value = fields.get(key);
    return value == null ? absent : as(type, key, value);
  }

  private static <T> T as(Class<T> type, String what, Object value) {
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(what + " has the wrong type");
    }
    return type.cast(value);
  }

  @Override
  public String toString() {
    return encode(fields);
  }

  /** The JSON of anything that {@link #put} takes. */
  public static String encode(Object value) {
    StringBuilder out = new StringBuilder();
    write(out, value);
    return out.toString();
  }

  private static void write(StringBuilder out, Object value) {
    if (value instanceof CharSequence) {
      writeText(out, (CharSequence) value);
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.append(value);
    } else if (value instanceof Json) {
      write(out, ((Json) value).fields);
    } else if (value instanceof Map) {
      String comma = "";
      out.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        writeText(out.append(comma), String.valueOf(entry.getKey()));
        write(out.append(':'), entry.getValue());
        comma = ",";
      }
      out.append('}');
    } else if (value instanceof Collection) {
      String comma = "";
      out.append('[');
      for (Object item : (Collection<?>) value) {
        write(out.append(comma), item);
        comma = ",";
      }
      out.append(']');
    } else {
      throw new IllegalArgumentException("JSON has no place for a " + value.getClass().getName());
    }
  }

  private static void writeText(StringBuilder out, CharSequence text) {
    out.append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"' || c == '\\') {
        out.append('\\').append(c);
      } else if (c == '\n') {
        out.append("\\n");
      } else if (c < ' ') {
        out.append(c < 0x10 ? "\\u000" : "\\u00").append(Integer.toHexString(c));
      } else {
        out.append(c);
      }
    }
    out.append('"');
  }
}
