package belfry.internal.link;

import belfry.internal.Json;
import belfry.internal.Text;
import java.util.Collections;
import java.util.Map;

/** One entry of a report. */
abstract class Item {
  private static final int OVERHEAD = 200;

  final long id;

  /** The file that holds a copy, or null. The outbox's lock guards it. */
  Folder.SavedReport saved;

  private Item(long id) {
    this.id = id;
  }

  /** The list of the report that it belongs in. */
  abstract String list();

  abstract Json toJson();

  abstract int textSize();

  /** About the bytes that it takes in memory, and in a report. */
  final int weight() {
    return OVERHEAD + textSize();
  }

  /** A piece of a run's output. */
  static final class Chunk extends Item {
    final long offset;
    private final StringBuilder text;
    private int size;

    Chunk(long id, long offset, String text) {
      super(id);
      this.offset = offset;
      this.text = new StringBuilder(text);
      this.size = Text.size(text);
    }

    Chunk(Json json) {
      this(json.number("id"), json.number("offset"), json.text("text"));
    }

    void append(String more, int moreSize) {
      text.append(more);
      size += moreSize;
    }

    String text() {
      return text.toString();
    }

    @Override
    String list() {
      return "output";
    }

    @Override
    Json toJson() {
      return new Json().put("id", id).put("offset", offset).put("text", text);
    }

    @Override
    int textSize() {
      return size;
    }
  }

  static final class Progress extends Item {
    private final int percent;
    private final String message;

    Progress(long id, int percent, String message) {
      super(id);
      this.percent = percent;
      this.message = message;
    }

    @Override
    String list() {
      return "progress";
    }

    @Override
    Json toJson() {
      return new Json().put("id", id).put("percent", percent).put("message", message);
    }

    @Override
    int textSize() {
      return Text.size(message);
    }
  }

  static final class Result extends Item {
    final String message;
    private final String state;
    private final Map<String, String> outputs;
    private final long startedMillis;
    private final long endedMillis;

    Result(long id, String state, String message, long startedMillis, long endedMillis) {
      this(id, state, message, Collections.emptyMap(), startedMillis, endedMillis);
    }

    Result(
        long id,
        String state,
        String message,
        Map<String, String> outputs,
        long startedMillis,
        long endedMillis) {
      super(id);
      this.outputs = outputs;
      this.state = state;
      this.message = message;
      this.startedMillis = startedMillis;
      this.endedMillis = endedMillis;
    }

    Result(Json json) {
      this(
          json.number("id"),
          json.text("state"),
          json.text("message"),
          json.texts("outputs"),
          json.number("started_ms"),
          json.number("ended_ms"));
    }

    Result withMessage(String other) {
      return new Result(id, state, other, outputs, startedMillis, endedMillis);
    }

    Result withoutOutputs() {
      return new Result(id, state, message, startedMillis, endedMillis);
    }

    @Override
    String list() {
      return "results";
    }

    @Override
    Json toJson() {
      return new Json()
          .put("id", id)
          .put("state", state)
          .put("message", message.isEmpty() ? null : message)
          .put("outputs", outputs.isEmpty() ? null : outputs)
          .put("started_ms", startedMillis == 0 ? null : startedMillis)
          .put("ended_ms", endedMillis);
    }

    @Override
    int textSize() {
      int size = Text.size(message);
      for (Map.Entry<String, String> output : outputs.entrySet()) {
        size += output.getKey().length() + Text.size(output.getValue());
      }
      return size;
    }
  }
}
