package belfry.internal.link;

import static java.util.stream.Collectors.toList;

import belfry.internal.log.Log;
import java.io.IOException;
import java.util.List;

/** Copies to the data folder what the outbox holds of runs that have ended. */
final class Saver {
  private final Settings settings;
  private final Outbox outbox;
  private final Folder folder;
  private boolean cannotSave;

  Saver(Settings settings, Outbox outbox, Folder folder) {
    this.settings = settings;
    this.outbox = outbox;
    this.folder = folder;
  }

  /** False if some results are held only in memory. */
  synchronized boolean save() {
    while (true) {
      Folder.SavedReport file = folder.nextReport();
      List<Item> items = outbox.assignUnsaved(file);
      if (items.isEmpty()) {
        return true;
      }
      try {
        write(file, items);
        cannotSave = false;
      } catch (IOException e) {
        outbox.unassign(items);
        file.delete();
        if (!cannotSave) {
          Log.warn("results are held only in memory: " + e);
        }
        cannotSave = true;
        return false;
      }
    }
  }

  private void write(Folder.SavedReport file, List<Item> items) throws IOException {
    boolean hasRoom = folder.hasRoomForOutput(Outbox.BATCH_WEIGHT);
    List<Item> kept =
        items.stream()
            .filter(item -> item instanceof Item.Result || (hasRoom && item instanceof Item.Chunk))
            .collect(toList());
    if (!kept.isEmpty()) {
      Folder.write(file.path, new Report(settings.sender(), kept).encode());
    }
    if (outbox.isDelivered(file)) { // The reporter came too early to delete it.
      file.delete();
    }
  }
}
