package belfry;

/** Fails a run with just this message, and no trace in its log: for a failure that is no bug. */
public class RunFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RunFailedException(String message) {
    super(message);
  }
}
