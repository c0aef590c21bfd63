package belfry.internal.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import belfry.internal.Http;
import belfry.internal.Json;
import belfry.internal.Reply;
import belfry.internal.log.Log;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** Calls the node in use, turns to the next when that fails, and tells of each trouble once. */
final class Nodes {
  static final long CALL_TIMEOUT_MILLIS = 15_000;
  static final String NOT_A_NODE = "the answer is not a node's: ";

  private final List<String> servers;
  private final Http http;
  private final Executor pool;
  private final ScheduledExecutorService timers;
  private final Set<String> told = new HashSet<>();
  private int current;
  private String trouble;

  Nodes(Settings settings, Executor pool, ScheduledExecutorService timers) {
    this.servers = settings.servers;
    this.http = settings.http;
    this.pool = pool;
    this.timers = timers;
  }

  /** The reply comes in time, also from a call that hangs in DNS or in a write. */
  CompletableFuture<Reply> post(String route, String body, long timeoutMillis) {
    String server = current();
    Http.Call call = http.call(server, "/link/v1/" + route, body, timeoutMillis);
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    Runnable giveUp =
        () -> {
          String cause = "no answer within " + timeoutMillis + " ms";
          if (reply.complete(new Reply(server, Reply.NO_ANSWER, cause))) {
            pool.execute(call::abort);
          }
        };
    Future<?> timer = timers.schedule(giveUp, timeoutMillis, MILLISECONDS);
    pool.execute(
        () -> {
          reply.complete(call.send());
          timer.cancel(false);
        });
    return reply;
  }

  /** A 200 counts only with a JSON object: a proxy's own page acknowledges nothing. */
  Reply call(String route, String body) throws InterruptedException {
    Reply reply;
    try {
      reply = post(route, body, CALL_TIMEOUT_MILLIS).get();
    } catch (ExecutionException e) {
      throw new AssertionError("a failed call is a reply too", e);
    }
    try {
      if (reply.status == 200) {
        Json.parse(reply.body);
      }
      return reply;
    } catch (IllegalArgumentException e) {
      return new Reply(reply.server, Reply.NO_ANSWER, NOT_A_NODE + e.getMessage());
    }
  }

  static String describe(Reply reply) {
    return reply.describe("BELFRY_APP_TOKEN");
  }

  synchronized String current() {
    return servers.get(current);
  }

  /** Why the last call failed, or null if calls have succeeded since. */
  synchronized String trouble() {
    return trouble;
  }

  synchronized void failed(Reply reply, String cause) {
    warnOnce(reply, cause);
    trouble = reply.server + ": " + cause;
    if (reply.server.equals(current())) {
      current = (current + 1) % servers.size();
    }
  }

  /** Not once for each text, which may hold a time or a port that differs with each try. */
  synchronized void warnOnce(Reply reply, String cause) {
    if (told.add(reply.server + " " + Math.max(reply.status, Reply.NO_ANSWER))) {
      Log.warn(reply.server + ": " + cause + "; trying again");
    }
  }

  synchronized void succeeded() {
    if (trouble != null) {
      Log.info(current() + " answers");
      trouble = null;
      told.clear();
    }
  }
}
