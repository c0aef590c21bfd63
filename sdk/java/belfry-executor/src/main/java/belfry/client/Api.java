package belfry.client;

import belfry.internal.Http;
import belfry.internal.Json;
import belfry.internal.Reply;
import java.io.UnsupportedEncodingException;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;

/** Calls of the REST API. A write goes to the next node only if it provably never left. */
final class Api {
  private final List<String> servers;
  private final Http http;
  private final long timeoutMillis;
  private volatile int lastGood;

  Api(List<String> servers, Http http, long timeoutMillis) {
    this.servers = servers;
    this.http = http;
    this.timeoutMillis = timeoutMillis;
  }

  static String escape(String text) {
    try {
      return URLEncoder.encode(text, "UTF-8").replace("+", "%20");
    } catch (UnsupportedEncodingException e) {
      throw new AssertionError("every JVM has UTF-8", e);
    }
  }

  Json get(String path) {
    return call(path, null);
  }

  Json post(String path, Json body) {
    return call(path, body.toString());
  }

  private Json call(String path, String body) {
    StringJoiner causes = new StringJoiner("; ");
    int first = lastGood;
    for (int i = 0; ; i++) {
      int index = (first + i) % servers.size();
      Reply reply =
          http.call(servers.get(index), "/api/v1" + path, body, timeoutMillis).atMostOnce().send();
      if (reply.status / 100 == 2) {
        lastGood = index;
        return parse(reply, body != null);
      }
      causes.add(reply.server + ": " + reply.describe("BELFRY_TOKEN"));
      boolean isInDoubt = body != null && (reply.status == Reply.NO_ANSWER || reply.status >= 500);
      boolean isRefused = reply.status > 0 && reply.status < 500;
      lastGood = isRefused ? index : (index + 1) % servers.size();
      if (isInDoubt || isRefused || i + 1 == servers.size()) {
        throw new BelfryException(causes.toString(), Math.max(reply.status, 0), isInDoubt);
      }
    }
  }

  private static Json parse(Reply reply, boolean isWrite) {
    try {
      return Json.parse(reply.body);
    } catch (IllegalArgumentException e) {
      String cause = reply.server + ": the answer is not a node's: " + e.getMessage();
      throw new BelfryException(cause, reply.status, isWrite);
    }
  }
}
