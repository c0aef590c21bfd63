package belfry.internal.link;

import belfry.internal.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The answer to a poll. */
final class News {
  final long leaseMillis;
  final long unsharedMillis;
  final List<Offer> offers;
  final Map<Long, Cancel> cancels = new LinkedHashMap<>();
  final List<Long> reshards;

  /** Throws an IllegalArgumentException if the text is not a node's answer. */
  News(String text) {
    Json json = Json.parse(text);
    leaseMillis = json.number("lease_ms");
    if (leaseMillis <= 0) {
      throw new IllegalArgumentException("it has no lease_ms");
    }
    unsharedMillis = json.number("unshared_ms");
    offers = json.objects("runs", Offer::new);
    for (Json cancel : json.list("cancels", Json.class)) {
      cancels.put(cancel.number("id"), Cancel.of(cancel.text("why")));
    }
    reshards = json.list("reshards", Long.class);
  }
}
