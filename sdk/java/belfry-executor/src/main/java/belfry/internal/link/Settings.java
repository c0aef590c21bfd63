package belfry.internal.link;

import belfry.internal.Http;
import belfry.internal.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What a link is started with. All of it is checked and filled in before, and then left alone. */
public final class Settings {
  public List<String> servers;
  public Http http;
  public String app;
  public String name;
  public Map<String, String> labels;
  public List<String> handlers;
  public List<String> types;
  public int capacity;
  public int threads;
  public double cpu;
  public long memory;
  public long graceMillis;

  /** Null if results wait only in memory. */
  public Path data;

  /** Jobs to declare in place of those that are stored. */
  public List<Json> overwritingJobs;

  /** Jobs to declare unless they are stored. */
  public List<Json> newJobs;

  final String incarnation = UUID.randomUUID().toString();

  /** A new message that names this process as its sender. */
  Json sender() {
    return new Json().put("app", app).put("executor", name).put("incarnation", incarnation);
  }
}
