package belfry.internal.link;

import static java.util.stream.Collectors.toList;

import belfry.internal.Json;
import java.util.ArrayList;
import java.util.List;

/** The offers and cancels that no answered poll has acknowledged yet. */
final class Acknowledgements {
  private final List<Offer> accepted = new ArrayList<>();
  private final List<Offer> refused = new ArrayList<>();
  private final List<Long> cancelled = new ArrayList<>();
  private int limit = Link.MAX_LIST; // of each list, in one poll
  private int sentAccepted;
  private int sentRefused;
  private int sentCancelled;

  synchronized void add(Offer offer, Runner.Answer answer) {
    (answer == Runner.Answer.REFUSED ? refused : accepted).add(offer);
  }

  synchronized void addCancelled(long id) {
    cancelled.add(id);
  }

  /** Puts into a poll as many as it may carry. */
  synchronized void writeTo(Json poll) {
    sentAccepted = Math.min(accepted.size(), limit);
    sentRefused = Math.min(refused.size(), limit);
    sentCancelled = Math.min(cancelled.size(), limit);
    poll.put("accepted", encode(accepted.subList(0, sentAccepted)))
        .put("refused", encode(refused.subList(0, sentRefused)))
        .put("cancelled", new ArrayList<>(cancelled.subList(0, sentCancelled)));
  }

  private static List<Json> encode(List<Offer> offers) {
    return offers.stream()
        .map(offer -> new Json().put("id", offer.id).put("offer", offer.number))
        .collect(toList());
  }

  /** Whether the last poll left some out. */
  synchronized boolean hasMore() {
    return sentAccepted < accepted.size()
        || sentRefused < refused.size()
        || sentCancelled < cancelled.size();
  }

  synchronized boolean hasRefusals() {
    return !refused.isEmpty();
  }

  /** The last poll was answered. Returns the refusals that it carried. */
  synchronized List<Offer> settle() {
    List<Offer> settled = new ArrayList<>(refused.subList(0, sentRefused));
    accepted.subList(0, sentAccepted).clear();
    refused.subList(0, sentRefused).clear();
    cancelled.subList(0, sentCancelled).clear();
    return settled;
  }

  /** The last poll was too large. False if fewer of these cannot help. */
  synchronized boolean sayLess() {
    int longest = Math.max(sentAccepted, Math.max(sentRefused, sentCancelled));
    if (longest > 1) {
      limit = longest / 2;
    }
    return longest > 1;
  }

  synchronized int limit() {
    return limit;
  }
}
