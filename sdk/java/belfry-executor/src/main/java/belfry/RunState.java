package belfry;

import java.util.Locale;

/** The state of a run or a firing. */
public enum RunState {
  PENDING,
  RUNNING,
  SUCCEEDED,
  FAILED,
  TIMED_OUT,
  KILLED,
  LOST,
  SKIPPED,
  MISSED;

  private static final RunState[] ALL = values();

  private final String word = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** The inverse of {@link #toString}. */
  public static RunState parse(String word) {
    for (RunState state : ALL) {
      if (state.word.equals(word)) {
        return state;
      }
    }
    throw new IllegalArgumentException("'" + word + "' is not a run's state");
  }

  public boolean hasEnded() {
    return this != PENDING && this != RUNNING;
  }

  /** The state as the API and the console name it, such as {@code timed-out}. */
  @Override
  public String toString() {
    return word;
  }
}
