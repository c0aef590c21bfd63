package belfry.internal;

import java.util.ArrayList;
import java.util.List;

/** Reads one JSON document. */
final class JsonParser {
  private static final int MAX_DEPTH = 64;
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  private final String text;
  private int at;

  JsonParser(String text) {
    this.text = text;
  }

  Object document() {
    Object value = value(0);
    skipSpace();
    if (at < text.length()) {
      throw mistake("the end");
    }
    return value;
  }

  private Object value(int depth) {
    if (depth > MAX_DEPTH) {
      throw mistake("at most " + MAX_DEPTH + " levels");
    }
    if (accept('"')) {
      return restOfString();
    }
    if (accept('{')) {
      return restOfObject(depth);
    }
    if (accept('[')) {
      return restOfList(depth);
    }
    return literal();
  }

  private Json restOfObject(int depth) {
    Json object = new Json();
    if (!accept('}')) {
      do {
        expect('"');
        String key = restOfString();
        expect(':');
        object.put(key, value(depth + 1));
      } while (accept(','));
      expect('}');
    }
    return object;
  }

  private List<Object> restOfList(int depth) {
    List<Object> list = new ArrayList<>();
    if (!accept(']')) {
      do {
        list.add(value(depth + 1));
      } while (accept(','));
      expect(']');
    }
    return list;
  }

  private String restOfString() {
    StringBuilder unescaped = null;
    int start = at;
    for (char c = next(); c != '"'; c = next()) {
      if (c == '\\') {
        unescaped = unescaped == null ? new StringBuilder() : unescaped;
        unescaped.append(text, start, at - 1).append(restOfEscape());
        start = at;
      }
    }
    return unescaped == null
        ? text.substring(start, at - 1)
        : unescaped.append(text, start, at - 1).toString();
  }

  private char restOfEscape() {
    char kind = next();
    if (ESCAPES.indexOf(kind) >= 0) {
      return ESCAPED.charAt(ESCAPES.indexOf(kind));
    }
    int code = 0;
    for (int i = 0; i < 4; i++) {
      int digit = Character.digit(next(), 16);
      if (kind != 'u' || digit < 0) {
        throw mistake("an escape");
      }
      code = code * 16 + digit;
    }
    return (char) code;
  }

  private Object literal() {
    int start = at;
    boolean isWhole = true;
    for (; at < text.length() && isInLiteral(text.charAt(at)); at++) {
      isWhole &= text.charAt(at) != '.' && text.charAt(at) <= '9';
    }
    String word = text.substring(start, at);
    try {
      if (isWhole) {
        return Long.valueOf(word);
      }
      if (word.equals("true") || word.equals("false")) {
        return Boolean.valueOf(word);
      }
      return word.equals("null") ? null : Double.valueOf(word);
    } catch (NumberFormatException e) {
      at = start;
      throw mistake("a value");
    }
  }

  private static boolean isInLiteral(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || "+-.E".indexOf(c) >= 0;
  }

  private char next() {
    if (at == text.length()) {
      throw mistake("more");
    }
    return text.charAt(at++);
  }

  private void skipSpace() {
    while (at < text.length() && text.charAt(at) <= ' ') {
      at++;
    }
  }

  private boolean accept(char c) {
    skipSpace();
    boolean isThere = at < text.length() && text.charAt(at) == c;
    at += isThere ? 1 : 0;
    return isThere;
  }

  private void expect(char c) {
    if (!accept(c)) {
      throw mistake("'" + c + "'");
    }
  }

  private IllegalArgumentException mistake(String wanted) {
    return new IllegalArgumentException("not JSON: expected " + wanted + " at character " + at);
  }
}
