package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import belfry.RunState;
import belfry.TestRun;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void countsTheOrdersOfItsShard() {
    TestRun.Result result = new TestRun().shard(1, 3, "south").call(Main::countOrders);

    assertEquals(RunState.SUCCEEDED, result.state());
    assertEquals("south: 5 pages", result.message());
  }
}
