package belfry;

import java.util.List;

/**
 * Work that fetches a batch of items and then processes it. {@link #once} and {@link #streaming}
 * make a handler of it. Unless it sets a message, the run's is the number of items.
 *
 * @param <T> the type of an item
 */
public interface Dataflow<T> {
  /** The next batch: empty or null if there are no items. */
  List<T> fetch(Run run) throws Exception;

  /** Is called once for each batch that has items. */
  void process(Run run, List<T> batch) throws Exception;

  /** A handler that takes one batch a run. */
  default Handler once() {
    return new DataflowHandler<>(this, false);
  }

  /** A handler that goes on until a fetch is empty, a cancel comes or the job wants resharding. */
  default Handler streaming() {
    return new DataflowHandler<>(this, true);
  }
}
