package belfry;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.entry;

import java.nio.file.Paths;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What Java adds to the rules for outputs. The conformance suite has the rest. */
class OutputsTest {
  @Test
  void aHandlerReadsInputsAndABodyAndSetsTextOrJson() {
    TestRun.Result result =
        new TestRun()
            .input("day", "31")
            .body("行")
            .call(
                run -> {
                  run.setOutput("day", run.inputs().get("day"));
                  run.setOutput("files", asList(run.body(), singletonMap("rows", 2)));
                });

    assertThat(result.outputs())
        .containsExactly(entry("day", "31"), entry("files", "[\"行\",{\"rows\":2}]"));
  }

  @Test
  void anOutputThatBreaksARuleFailsTheRunEvenIfThatIsCaught() {
    assertRefused(null, "", "a name has");
    assertRefused("a\n", "", "a name has");
    assertRefused("a", null, "its value must be");
    assertRefused("a", "\0", "its value must be");
    assertRefused("a", singletonList("\ud800"), "its value must be");
    assertRefused("a", singletonList(Paths.get("north.csv")), "JSON has no place");
  }

  private static void assertRefused(String name, Object value, String cause) {
    TestRun.Result result =
        new TestRun()
            .call(
                run ->
                    assertThatIllegalArgumentException()
                        .isThrownBy(() -> run.setOutput(name, value)));

    assertThat(result.toString()).startsWith("failed: output '" + name + "': " + cause);
    assertThat(result.outputs()).isEmpty();
  }

  @Test
  void aRunThatHasEndedTakesNoOutput() {
    AtomicReference<Run> ended = new AtomicReference<>();

    TestRun.Result result = new TestRun().call(ended::set);

    assertThatIllegalStateException().isThrownBy(() -> ended.get().setOutput("late", 1));
    assertThat(result.outputs()).isEmpty();
  }
}
