package belfry.internal.link;

/** Takes what runs say while they go on. All text is repaired, and sizes are bytes of UTF-8. */
public interface Sink {
  /** May wait for room. False if the text was dropped. */
  boolean addOutput(long id, long offset, String text, int size);

  /** Whether output would be taken at once. */
  boolean hasRoom();

  void setProgress(long id, int percent, String message);
}
