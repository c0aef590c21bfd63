package belfry.internal.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import belfry.internal.Json;
import belfry.internal.Reply;
import belfry.internal.log.Log;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Keeps a poll open at all times, and hands what it brings to the runner. */
final class Poller {
  private static final long LONGEST_WAIT_MILLIS = 5000;
  private static final long SHORT_WAIT_MILLIS = 150;
  private static final long NO_NEWS_PAUSE_MILLIS = 25; // for a node that repeats itself at once
  private static final long NODE_TURNS_AWAY_MILLIS = 4000; // Then it refuses every other poll.
  private static final long OVERTAKEN_WAIT_MILLIS = 1000;
  private static final int MAX_CONTINUING = 1024;
  private static final String VERSION = Poller.class.getPackage().getImplementationVersion();

  enum Phase {
    WORKING,
    DRAINING,
    LEAVING
  }

  private final Settings settings;
  private final Nodes nodes;
  private final Runner runner;
  private final Lease lease;
  private final Ledger ledger;
  private final Reporter reporter;
  private final Acknowledgements acknowledgements = new Acknowledgements();
  private volatile Phase phase = Phase.WORKING;

  // The rest belongs to the polling thread.
  private String predecessor; // until the node has heard that it is dead
  private CompletableFuture<Void> overtaken = CompletableFuture.completedFuture(null);
  private long sequence;
  private long askedMillis; // when an answered poll last asked about `continue` runs
  private int failures;
  private boolean isQuiet; // The node knows of the stop, and has no offer that leaving would lose.

  Poller(
      Settings settings,
      Nodes nodes,
      Runner runner,
      Lease lease,
      Ledger ledger,
      Reporter reporter,
      String predecessor) {
    this.settings = settings;
    this.nodes = nodes;
    this.runner = runner;
    this.lease = lease;
    this.ledger = ledger;
    this.reporter = reporter;
    this.predecessor = predecessor;
  }

  /** Tells the node at once, by a poll that overtakes the open one. */
  synchronized void enter(Phase next) {
    phase = next;
    notifyAll();
  }

  /** Sends one poll, and pauses as its answer requires. False if it was the last. */
  boolean poll() throws InterruptedException {
    Phase sentIn = phase;
    long sentMillis = Clock.millis();
    if (sentIn == Phase.WORKING && failures == 0) {
      ledger.age(sentMillis);
    }
    Json poll = compose(sentIn, sentMillis);
    long leaseMillis = lease.lengthMillis();
    long slackMillis =
        leaseMillis > 0
            ? Math.min(leaseMillis / 4, Nodes.CALL_TIMEOUT_MILLIS / 2)
            : Nodes.CALL_TIMEOUT_MILLIS;
    CompletableFuture<Reply> call =
        nodes.post("poll", poll.toString(), poll.number("wait_ms") + slackMillis);
    if (!await(call, sentIn)) {
      return true;
    }

    Reply reply = call.join();
    if (reply.status == 413 && acknowledgements.sayLess()) {
      return true;
    }
    if (poll.flag("leaving")) {
      return false;
    }
    News news = read(reply);
    if (news == null) {
      long backoff = Clock.backoffMillis(failures++);
      reporter.setInTouch(false);
      if (sentIn != Phase.LEAVING) {
        pause(leaseMillis > 0 ? Math.min(backoff, leaseMillis / 10) : backoff, sentIn);
      }
      return sentIn != Phase.LEAVING;
    }
    boolean hasMore = acknowledgements.hasMore();
    noteAnswer(poll, reply.server, news, sentMillis);
    boolean hasStarted = take(news);
    awaitOvertaken();
    isQuiet = sentIn != Phase.WORKING && !acknowledgements.hasRefusals();
    if (!hasStarted && !hasMore) {
      pause(sentMillis + NO_NEWS_PAUSE_MILLIS - Clock.millis(), sentIn);
    }
    return true;
  }

  private Json compose(Phase sentIn, long nowMillis) {
    boolean isLeaving = sentIn == Phase.LEAVING && isQuiet;
    Json poll =
        settings
            .sender()
            .put("sequence", ++sequence)
            .put("version", VERSION)
            .put("capacity", settings.capacity)
            .put("labels", settings.labels)
            .put("cpu", settings.cpu)
            .put("memory", settings.memory)
            .put("handlers", settings.handlers)
            .put("types", settings.types)
            .put("heeds_cut_off", true)
            .put("abilities", Arrays.asList("inputs", "body", "outputs"))
            .put("draining", runner.isDraining())
            .put("leaving", isLeaving)
            .put("replaces", reporter.hasInherited() ? null : predecessor);
    acknowledgements.writeTo(poll);
    if (nowMillis - askedMillis >= lease.lengthMillis() / 2) {
      poll.put("continuing", runner.continuing(Math.min(MAX_CONTINUING, acknowledgements.limit())));
    }
    return poll.put("wait_ms", isLeaving ? 0 : chooseWaitMillis(sentIn));
  }

  private long chooseWaitMillis(Phase sentIn) {
    // After a failure the lease is running out, so the answer is wanted at once.
    if (failures > 0 || acknowledgements.hasMore()) {
      return 0;
    }
    boolean hasMoreToSay = reporter.hasInherited() || (sentIn != Phase.WORKING && !isQuiet);
    boolean isPressed = hasMoreToSay || lease.isStoreUrgent();
    return Math.min(lease.lengthMillis() / 10, isPressed ? SHORT_WAIT_MILLIS : LONGEST_WAIT_MILLIS);
  }

  /** False if a new phase came first. The call is not abandoned: it may bring offers to refuse. */
  @SuppressWarnings("FutureReturnValueIgnored") // Waking cannot fail.
  private boolean await(CompletableFuture<Reply> call, Phase sentIn) throws InterruptedException {
    call.thenRun(this::wake);
    synchronized (this) {
      while (!call.isDone() && phase == sentIn) {
        wait();
      }
    }
    if (call.isDone()) {
      return true;
    }
    CompletableFuture<Void> taken =
        call.thenAccept(
            reply -> {
              if (reply.status == 200) {
                take(new News(reply.body));
              }
            });
    overtaken = sentIn == Phase.WORKING ? taken : overtaken;
    return false;
  }

  /** The node answers an overtaken poll at once, but that answer may travel more slowly. */
  private void awaitOvertaken() throws InterruptedException {
    try {
      overtaken.get(OVERTAKEN_WAIT_MILLIS, MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      overtaken = CompletableFuture.completedFuture(null); // The node repeats what it has offered.
    }
  }

  private synchronized void wake() {
    notifyAll();
  }

  private synchronized void pause(long millis, Phase sentIn) throws InterruptedException {
    long until = Clock.millis() + millis;
    for (long left = millis; left > 0 && phase == sentIn; left = until - Clock.millis()) {
      MILLISECONDS.timedWait(this, left);
    }
  }

  /** Null if the poll failed. */
  private News read(Reply reply) {
    try {
      if (reply.status == 200) {
        return new News(reply.body);
      }
      nodes.failed(reply, Nodes.describe(reply));
    } catch (IllegalArgumentException e) {
      nodes.failed(reply, Nodes.NOT_A_NODE + e.getMessage());
    }
    return null;
  }

  private void noteAnswer(Json poll, String server, News news, long sentMillis) {
    if (lease.lengthMillis() == 0) {
      Log.info("linked to " + server + " as '" + settings.name + "' of app '" + settings.app + "'");
    }
    lease.renew(sentMillis, news.leaseMillis, news.unsharedMillis);
    List<Offer> refusals = acknowledgements.settle();
    if (!refusals.isEmpty()) {
      ledger.settleRefusals(refusals, Clock.millis());
    }
    predecessor = poll.has("replaces") ? null : predecessor;
    askedMillis = poll.has("continuing") ? sentMillis : askedMillis;
    failures = 0;
    reporter.setInTouch(true);
    if (!reporter.isStalled() && news.unsharedMillis < NODE_TURNS_AWAY_MILLIS) {
      nodes.succeeded();
    }
  }

  /** Returns whether a run started. */
  private boolean take(News news) {
    news.cancels.forEach(
        (id, why) -> {
          runner.cancel(id, why);
          acknowledgements.addCancelled(id);
        });
    boolean hasStarted = false;
    for (Offer offer : news.offers) {
      Runner.Answer answer = lease.admit(offer);
      acknowledgements.add(offer, answer);
      hasStarted |= answer == Runner.Answer.STARTED;
    }
    news.reshards.forEach(runner::wantReshard);
    runner.handOver();
    return hasStarted;
  }
}
