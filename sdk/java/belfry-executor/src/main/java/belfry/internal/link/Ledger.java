package belfry.internal.link;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The runs that have ended and the offers that were refused, while an offer may still repeat. */
final class Ledger {
  /** From when the node has heard. It hands out no offer that is older than 10 s. */
  static final long MEMORY_MILLIS = 15_000;

  private static final class Expiry {
    final long atMillis;
    final Runnable forget;

    Expiry(long atMillis, Runnable forget) {
      this.atMillis = atMillis;
      this.forget = forget;
    }
  }

  private final Set<Long> ended = new HashSet<>();
  private final Map<Long, Offer> refused = new HashMap<>(); // the highest offer of each run
  private final Deque<Expiry> expiries = new ArrayDeque<>();

  synchronized void noteEnded(long id) {
    ended.add(id);
  }

  synchronized boolean hasEnded(long id) {
    return ended.contains(id);
  }

  synchronized void noteRefused(Offer offer) {
    refused.merge(offer.id, offer, (old, next) -> old.number > next.number ? old : next);
  }

  synchronized boolean hasRefused(Offer offer) {
    Offer highest = refused.get(offer.id);
    return highest != null && offer.number <= highest.number;
  }

  /** The node has committed the results of these runs. */
  synchronized void settleResults(long[] ids, long nowMillis) {
    Runnable forget =
        () -> {
          for (long id : ids) {
            ended.remove(id);
          }
        };
    expiries.add(new Expiry(nowMillis + MEMORY_MILLIS, forget));
  }

  /** The node has answered a poll with these refusals. A later repeat of one is kept for itself. */
  synchronized void settleRefusals(List<Offer> offers, long nowMillis) {
    Runnable forget = () -> offers.forEach(offer -> refused.remove(offer.id, offer));
    expiries.add(new Expiry(nowMillis + MEMORY_MILLIS, forget));
  }

  /** Only while no reply is on its way: that could hold an offer of any age. */
  synchronized void age(long nowMillis) {
    while (!expiries.isEmpty() && expiries.peek().atMillis <= nowMillis) {
      expiries.remove().forget.run();
    }
  }
}
