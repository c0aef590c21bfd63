package belfry.internal.link;

/** Why a run is told to stop, and the state that it then ends in. */
public enum Cancel {
  KILLED("killed", "killed"),
  TIMED_OUT("timed-out", "timed out"),
  REPLACED("killed", "replaced by a later firing"),
  GIVEN_UP("lost", "the node gave the run up"),
  CUT_OFF("lost", "the executor was cut off from the node"),
  NODE_CUT_OFF("lost", "the executor's node was cut off from the store"),
  STOPPED("lost", "the executor stopped before the run ended");

  final String state;
  final String cause;

  Cancel(String state, String cause) {
    this.state = state;
    this.cause = cause;
  }

  /** By a cancel's {@code why}. One that only a later release knows still stops the run. */
  static Cancel of(String why) {
    switch (why) {
      case "timed-out":
        return TIMED_OUT;
      case "replaced":
        return REPLACED;
      case "lost":
        return GIVEN_UP;
      default:
        return KILLED;
    }
  }
}
