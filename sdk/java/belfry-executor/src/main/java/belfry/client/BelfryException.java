package belfry.client;

/** A call that a node refused, or that got no answer. */
public final class BelfryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final boolean isInDoubt;

  BelfryException(String message, int status, boolean isInDoubt) {
    super(message);
    this.status = status;
    this.isInDoubt = isInDoubt;
  }

  /** The HTTP status, or 0 if there was no answer. */
  public int status() {
    return status;
  }

  /** Whether the call may have taken effect. A trigger is then safe to repeat only with its key. */
  public boolean isInDoubt() {
    return isInDoubt;
  }
}
