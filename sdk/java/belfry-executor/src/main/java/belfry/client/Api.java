package belfry.client;

import belfry.internal.Http;
import belfry.internal.Json;
import belfry.internal.Reply;
import belfry.internal.link.Clock;
import java.io.UnsupportedEncodingException;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Calls of the REST API, and when one is sent again: "Triggering jobs" in docs/sdk.md. */
final class Api {
  private enum Kind {
    /** Each node is tried once. */
    READ,
    /** It goes on to the next node only if it provably never left. */
    WRITE,
    /** The nodes are tried in turn, for a while. */
    KEYED
  }

  private final List<String> servers;
  private final Http http;
  private final long timeoutMillis;
  private final long repeatMillis;
  private volatile int current; // A node is kept until it fails.

  Api(List<String> servers, Http http, long timeoutMillis, long repeatMillis) {
    this.servers = servers;
    this.http = http;
    this.timeoutMillis = timeoutMillis;
    this.repeatMillis = repeatMillis;
  }

  static String escape(String text) {
    try {
      return URLEncoder.encode(text, "UTF-8").replace("+", "%20");
    } catch (UnsupportedEncodingException e) {
      throw new AssertionError("every JVM has UTF-8", e);
    }
  }

  Json get(String path) {
    return call(Kind.READ, path, null);
  }

  Json post(String path, Json body) {
    return call(body.has("key") ? Kind.KEYED : Kind.WRITE, path, body.toString());
  }

  private Json call(Kind kind, String path, String body) {
    Map<String, String> causes = new LinkedHashMap<>(); // the last of each node
    int first = current;
    int count = servers.size();
    long deadline = 0;
    boolean isInDoubt = false;
    for (int turn = 0; ; turn++) {
      String server = servers.get((first + turn) % count);
      Reply reply = http.call(server, "/api/v1" + path, body, timeoutMillis).atMostOnce().send();
      if (reply.status / 100 == 2) {
        try {
          return Json.parse(reply.body);
        } catch (IllegalArgumentException e) {
          reply = new Reply(server, Reply.NO_ANSWER, "the answer is not a node's");
        }
      }
      causes.put(server, server + ": " + reply.describe("BELFRY_TOKEN"));
      boolean isRefused = reply.status > 0 && reply.status < 500;
      if (!isRefused) {
        current = (first + turn + 1) % count;
        isInDoubt |= kind != Kind.READ && reply.status != Reply.NOT_SENT;
      }
      if (turn == 0) {
        deadline = Clock.millis() + (kind == Kind.KEYED ? repeatMillis : 0);
      }
      if (isRefused || (isInDoubt && kind == Kind.WRITE) || !awaitTurn(turn + 1, deadline)) {
        String message = String.join("; ", causes.values());
        throw new BelfryException(message, Math.max(reply.status, 0), isInDoubt);
      }
    }
  }

  /** Each node has one turn, and then more until the deadline or an interrupt. */
  private boolean awaitTurn(int turn, long deadline) {
    long left = deadline - Clock.millis();
    if (turn >= servers.size() && left <= 0) {
      return false;
    }
    try {
      if (turn % servers.size() == 0) {
        Thread.sleep(Math.min(Clock.backoffMillis(turn / servers.size() - 1), left));
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
