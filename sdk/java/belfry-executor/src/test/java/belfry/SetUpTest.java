package belfry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetUpTest {
  private static void assertRefused(String message, Consumer<BelfryExecutor.Builder> mistake) {
    BelfryExecutor.Builder builder = BelfryExecutor.builder("shop").name("web-1");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              mistake.accept(builder);
              builder.build();
            })
        .withMessageContaining(message)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void eachMistakeIsNamed(@TempDir Path folder) throws IOException {
    Path empty = Files.createFile(folder.resolve("ca.pem"));

    assertRefused("'localhost:8080' is not a URL", b -> b.server("localhost:8080"));
    assertRefused("must not hold a user or password", b -> b.server("http://a:hunter2@localhost"));
    assertRefused("the list of servers is empty", b -> b.server(" , "));
    assertRefused("the token must be one line", b -> b.token("hunter2\nmore"));
    assertRefused("the executor's name must be 1 to 255 bytes", b -> b.name(""));
    assertRefused("the capacity must be from 1", b -> b.capacity(0));
    assertRefused("the cores must be from 0", b -> b.resources(Double.NaN, 0));
    assertRefused("it holds no certificate", b -> b.caFile(empty));
    assertRefused("handler 'a' is added twice", b -> b.handler("a", r -> {}).type("a", r -> {}));
    assertRefused("job 'a': no handler 'b' was added", b -> b.job(Job.named("a").handler("b")));
    assertRefused("job 'a': 'tags' cannot take", b -> Job.named("a").set("tags", new Object()));
    assertRefused("job 'a': 'name.x' cannot take", b -> Job.named("a").set("name.x", 1));
  }

  @Test
  void aJobHasTheFieldsOfAJobFile() {
    Job job =
        Job.named("sweep")
            .every(Duration.ofSeconds(90))
            .zone(ZoneOffset.UTC)
            .shards("north", "south")
            .set("properties", Collections.singletonMap("a", "1"))
            .set("properties.b.c", "2");

    assertThat(job.toJson().toString().replace('"', '\''))
        .isEqualTo(
            "{'name':'sweep','handler':'sweep','every':'90000ms','zone':'UTC',"
                + "'shards':{'count':2,'params':['north','south']},"
                + "'properties':{'a':'1','b.c':'2'}}");
  }
}
