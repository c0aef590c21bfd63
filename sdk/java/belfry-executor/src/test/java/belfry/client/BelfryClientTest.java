package belfry.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a real node cannot be made to do. tests/plain has the rest. */
class BelfryClientTest {
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  /** The first part of the path says how this "node" behaves. */
  private void answer(HttpExchange exchange) throws IOException {
    String kind = exchange.getRequestURI().getPath().split("/", -1)[1];
    calls.add(kind);
    if (!kind.equals("silent")) {
      byte[] body = "{\"firing\": 7, \"id\": 7}".getBytes(UTF_8);
      exchange.getResponseHeaders().add("Location", "/good/");
      exchange.sendResponseHeaders(kind.equals("good") ? 200 : Integer.parseInt(kind), body.length);
      exchange.getResponseBody().write(body);
    }
    exchange.close();
  }

  private BelfryClient clientOf(String first) {
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    return BelfryClient.builder().server(url + first + "," + url + "good").token("t").build();
  }

  private BelfryException failedTrigger(String first) {
    return catchThrowableOfType(BelfryException.class, () -> clientOf(first).trigger("shop/ship"));
  }

  @Test
  void aTriggerThatMayHaveArrivedIsNotSentAgain() {
    assertThat(failedTrigger("silent").isInDoubt()).isTrue();
    assertThat(failedTrigger("503").isInDoubt()).isTrue();
    assertThat(calls).containsExactly("silent", "503");
  }

  @Test
  void anInterruptEndsTheRepeatsOfAKeyedTrigger() {
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/503";
    BelfryClient client = BelfryClient.builder().server(url).repeatFor(Duration.ofHours(1)).build();
    Trigger keyed = Trigger.of("shop/ship").key("order-17");

    Thread.currentThread().interrupt();
    BelfryException e = catchThrowableOfType(BelfryException.class, () -> client.trigger(keyed));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(e.isInDoubt()).isTrue();
    assertThat(calls).containsExactly("503");
  }

  @Test
  void aRedirectIsNotFollowed() {
    assertThat(failedTrigger("302").status()).isEqualTo(302);
    assertThat(calls).containsExactly("302");
  }

  @Test
  void aReadGoesOnToTheNextNodeAndStaysThere() {
    BelfryClient client = clientOf("503");

    assertThat(client.firing(7).id()).isEqualTo(7);
    assertThat(client.trigger("shop/ship").firing()).isEqualTo(7);
    assertThat(calls).containsExactly("503", "good", "good");
  }
}
