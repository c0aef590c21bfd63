package belfry;

/**
 * Surrounds every handler, on its thread. Hooks get {@code before} in the order of adding, and
 * {@code after} in reverse.
 */
public interface Hook {
  /**
   * Is called ahead of the handler.
   *
   * @throws Exception to fail the run. Only the hooks ahead of this one then get {@link #after}.
   */
  default void before(Run run) throws Exception {}

  /**
   * Is called once the run has its state.
   *
   * @throws Exception which goes to the run's log, and leaves the state as it is
   */
  default void after(Run run, RunState state) throws Exception {}
}
