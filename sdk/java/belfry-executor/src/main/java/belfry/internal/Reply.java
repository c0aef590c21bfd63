package belfry.internal;

/** What came of one HTTP call. */
public final class Reply {
  /** The status of a call that got no connection, and so provably did nothing. */
  public static final int NOT_SENT = -1;

  /** The status of a call that may have arrived, but got no whole answer. */
  public static final int NO_ANSWER = 0;

  public final String server;
  public final int status;

  /** Without an answer, the reason. */
  public final String body;

  public Reply(String server, int status, String body) {
    this.server = server;
    this.status = status;
    this.body = body;
  }

  /** One line on why the call failed. After a 401 it names the variable that holds the token. */
  public String describe(String tokenVariable) {
    if (status <= NO_ANSWER) {
      return body;
    }
    String detail = detail();
    return "status "
        + status
        + (detail.isEmpty() ? "" : ": " + detail)
        + (status == 401 ? " (check " + tokenVariable + ")" : "");
  }

  private String detail() {
    try {
      return Json.parse(body).text("detail");
    } catch (IllegalArgumentException e) {
      return ""; // A proxy's error page says no more than its status.
    }
  }
}
