package belfry;

/** The work of a job. It is called on the executor's threads, for several runs at once. */
@FunctionalInterface
public interface Handler {
  /**
   * Does the work of one run, which succeeds if this returns. A cancel interrupts it.
   *
   * @throws Exception to fail the run, with the root cause as its message and the trace in its log
   */
  void handle(Run run) throws Exception;
}
