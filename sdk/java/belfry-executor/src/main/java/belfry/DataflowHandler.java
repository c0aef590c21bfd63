package belfry;

import java.util.List;

/** Drives a dataflow for one run. */
final class DataflowHandler<T> implements Handler {
  private final Dataflow<T> dataflow;
  private final boolean isStreaming;

  DataflowHandler(Dataflow<T> dataflow, boolean isStreaming) {
    this.dataflow = dataflow;
    this.isStreaming = isStreaming;
  }

  @Override
  public void handle(Run run) throws Exception {
    long items = 0;
    boolean isResharding = false;
    do {
      List<T> batch = dataflow.fetch(run);
      if (batch == null || batch.isEmpty()) {
        break;
      }
      items += batch.size(); // Processing may empty the list.
      dataflow.process(run, batch);
      isResharding = isStreaming && run.isReshardWanted();
    } while (isStreaming && !isResharding && !run.isCancelled());
    if (run.message().isEmpty()) {
      run.setMessage(
          "items processed: " + items + (isResharding ? "; stopped for resharding" : ""));
    }
  }
}
