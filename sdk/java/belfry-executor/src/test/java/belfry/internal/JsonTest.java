package belfry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Collections;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  private static Json parse(String text) {
    return Json.parse(text.replace('\'', '"'));
  }

  @Test
  void readsEachKindOfValue() {
    Json json =
        parse(
            " {'id': 9007199254740993, 'cpu': 5e-1, 'on': true, 'none': null, 'ids': [1, -2],"
                + " 'text': '\\u884c\\ud83d\\ude00\\t\\/', 'task': {'env': {}}} ");

    assertThat(json.number("id")).isEqualTo(9007199254740993L);
    assertThat(json.decimal("cpu")).isEqualTo(0.5);
    assertThat(json.flag("on")).isTrue();
    assertThat(json.has("none")).isFalse();
    assertThat(json.list("ids", Long.class)).containsExactly(1L, -2L);
    assertThat(json.text("text")).isEqualTo("行😀\t/");
    assertThat(json.object("task").texts("env")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "[]", "<html>", "{", "{'a'}", "{'a':}", "{'a':1,}", "{}x", "{'a':'\\x0041'}"})
  void refusesWhatIsNoObject(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> parse(text));
  }

  @Test
  void refusesDeepNesting() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(String.join("", Collections.nCopies(100_000, "{'a':"))))
        .withMessageContaining("64 levels");
  }

  @Test
  void carriesAnyRepairedTextAndKnowsItsSize() {
    Random random = new Random(1);
    String alphabet = "a\"\\\n\0\1\37é行\uD83D\uDE00";
    for (int i = 0; i < 2000; i++) {
      StringBuilder raw = new StringBuilder();
      random.ints(8, 0, alphabet.length()).forEach(at -> raw.append(alphabet.charAt(at)));
      String text = Text.repair(raw.toString());
      byte[] sent = new Json().put("text", text).toString().getBytes(UTF_8);
      String cut = Text.cut(text, i % 20);

      assertThat(Json.parse(new String(sent, UTF_8)).text("text")).isEqualTo(text);
      assertThat(text.getBytes(UTF_8)).hasSize(Text.size(text)).doesNotContain(0);
      assertThat(Text.repair(cut)).isEqualTo(cut);
      assertThat(Text.size(cut)).isBetween(Math.min(i % 20 - 3, Text.size(text)), i % 20);
    }
  }
}
