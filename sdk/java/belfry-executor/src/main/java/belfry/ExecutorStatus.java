package belfry;

import belfry.internal.link.Link;
import java.util.List;
import java.util.Optional;

/** How an executor stood at one moment, for a health check. */
public final class ExecutorStatus {
  private final boolean isLinked;
  private final String server;
  private final String trouble;
  private final int openRuns;
  private final List<String> refusedJobs;

  ExecutorStatus(Link link) {
    isLinked = link.isLinked();
    server = link.server();
    trouble = link.trouble();
    openRuns = link.openRuns();
    refusedJobs = link.refusedJobs();
  }

  /** Whether a node has answered recently enough for runs to go on. */
  public boolean isLinked() {
    return isLinked;
  }

  /** The URL of the node that the next call goes to. */
  public String server() {
    return server;
  }

  /** Why the last call failed, unless one has succeeded since. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  public int openRuns() {
    return openRuns;
  }

  /** The name and the cause for each declared job that the node has refused. */
  public List<String> refusedJobs() {
    return refusedJobs;
  }
}
