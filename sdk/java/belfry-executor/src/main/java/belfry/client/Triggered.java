package belfry.client;

import belfry.internal.Json;
import java.time.Instant;
import java.util.Optional;

/** The reply to a trigger. */
public final class Triggered {
  private final Json json;

  Triggered(Json json) {
    this.json = json;
  }

  /** The id of the firing. */
  public long firing() {
    return json.number("firing");
  }

  /** Whether an earlier trigger with this key made the firing, or an earlier try of this one. */
  public boolean isExisting() {
    return json.flag("existing");
  }

  /** Present if the trigger had a time or a key. */
  public Optional<Instant> due() {
    return json.has("due") ? Optional.of(Instant.parse(json.text("due"))) : Optional.empty();
  }

  /** All its fields, as JSON. */
  @Override
  public String toString() {
    return json.toString();
  }
}
