package belfry.internal;

/** Text as the link carries it: UTF-8 without NUL, and measured in bytes. */
public final class Text {
  private static final char REPLACEMENT = '\uFFFD';

  private Text() {}

  /** Replaces each NUL, and each half of a surrogate pair that lacks the other, with U+FFFD. */
  public static String repair(String text) {
    char[] repaired = null;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isHighSurrogate(c) && text.codePointAt(i) != c) {
        i++;
      } else if (c == 0 || Character.isSurrogate(c)) {
        repaired = repaired == null ? text.toCharArray() : repaired;
        repaired[i] = REPLACEMENT;
      }
    }
    return repaired == null ? text : new String(repaired);
  }

  /** The bytes that repaired text takes in UTF-8. */
  public static int size(CharSequence text) {
    int size = 0;
    for (int i = 0; i < text.length(); i++) {
      size += size(text.charAt(i));
    }
    return size;
  }

  private static int size(char c) {
    return c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
  }

  /** The longest start of the text that has whole characters, and at most that many bytes. */
  public static String cut(String text, long maxBytes) {
    long size = 0;
    for (int i = 0; i < text.length(); i++) {
      size += size(text.charAt(i));
      if (size > maxBytes) {
        boolean isInPair = i > 0 && Character.isSurrogatePair(text.charAt(i - 1), text.charAt(i));
        return text.substring(0, isInPair ? i - 1 : i);
      }
    }
    return text;
  }
}
