package belfry.internal.link;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import belfry.internal.Json;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private static final long HOUR = 3_600_000;

  private final Ledger ledger = new Ledger();

  private static Offer offer(int number) {
    return new Offer(new Json().put("id", 7).put("offer", number));
  }

  @Test
  void anEndIsKeptFrom15SecondsAfterTheNodeHasHeard() {
    ledger.noteEnded(7);
    ledger.age(HOUR);
    ledger.settleResults(new long[] {7}, HOUR);

    ledger.age(HOUR + 14_999);
    assertThat(ledger.hasEnded(7)).isTrue();
    ledger.age(HOUR + 15_000);
    assertThat(ledger.hasEnded(7)).isFalse();
  }

  @Test
  void aRefusalHoldsForItsOwnAndLowerOffers() {
    ledger.noteRefused(offer(2));
    ledger.noteRefused(offer(1));

    assertThat(ledger.hasRefused(offer(2))).isTrue();
    assertThat(ledger.hasRefused(offer(3))).isFalse();
  }

  @Test
  void aRepeatedRefusalOutlastsTheFirst() {
    Offer first = offer(1);
    Offer repeat = offer(1);
    ledger.noteRefused(first);
    ledger.settleRefusals(singletonList(first), 0);
    ledger.noteRefused(repeat);

    ledger.age(HOUR);
    assertThat(ledger.hasRefused(first)).isTrue();
    ledger.settleRefusals(singletonList(repeat), HOUR);
    ledger.age(2 * HOUR);
    assertThat(ledger.hasRefused(first)).isFalse();
  }
}
