package belfry;

import belfry.internal.link.OpenRun;
import belfry.internal.log.Capture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Calls the hooks and the handler for a run, and turns what they throw into its result. */
final class Performer {
  private static final Capture CAPTURE = new Capture(Run::currentLog);

  private final String executor;
  private final Map<String, Handler> handlers;
  private final List<Hook> hooks;

  Performer(String executor, Map<String, Handler> handlers, List<Hook> hooks) {
    this.executor = executor;
    this.handlers = new HashMap<>(handlers);
    this.hooks = new ArrayList<>(hooks);
  }

  /** Concludes the run. Returns what made it fail, or null. */
  Throwable perform(OpenRun open) {
    Handler handler = handlers.get(open.offer.handler);
    if (handler == null) {
      open.setMessage("executor '" + executor + "' has no handler '" + open.offer.handler + "'");
    }
    if (handler == null || !open.begin()) {
      open.conclude(true);
      return null;
    }
    CAPTURE.attach();
    Run run = new Run(open);
    Run former = run.enter();
    try {
      return performWithHooks(handler, open, run);
    } finally {
      Run.leave(former);
    }
  }

  private Throwable performWithHooks(Handler handler, OpenRun open, Run run) {
    int entered = 0;
    Throwable failure = null;
    try {
      for (; entered < hooks.size(); entered++) {
        hooks.get(entered).before(run);
      }
      handler.handle(run);
    } catch (Throwable thrown) {
      failure = thrown;
      record(run, thrown);
    }
    RunState state = RunState.parse(open.conclude(failure != null));
    while (entered > 0) {
      try {
        hooks.get(--entered).after(run, state);
      } catch (Throwable thrown) {
        run.log(Capture.stackTrace(thrown));
      }
    }
    return failure;
  }

  private static void record(Run run, Throwable thrown) {
    Throwable root = rootCause(thrown);
    if (root instanceof InterruptedException && run.isCancelled()) {
      return; // The cancel's own cause says it better.
    }
    run.setMessage(root instanceof RunFailedException ? root.getMessage() : root.toString());
    if (!(thrown instanceof RunFailedException && thrown.getCause() == null)) {
      run.log(Capture.stackTrace(thrown));
    }
  }

  /** A chain of causes may run in a circle. */
  private static Throwable rootCause(Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Throwable root = thrown;
    while (seen.add(root) && root.getCause() != null) {
      root = root.getCause();
    }
    return root;
  }
}
