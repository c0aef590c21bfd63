package belfry.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import belfry.internal.log.Log;
import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The data folder, in which reports outlast the process. One executor holds it at a time. */
final class Folder implements Closeable {
  private static final int LOCK_TRIES = 100; // A killed process takes a moment to let go.
  private static final long LOCK_PAUSE_MILLIS = 20;
  private static final long MAX_RESERVE = 96 << 20;
  private static final String IN_USE = "it is in use by another executor";

  /** Closing a second channel to a lock's file would give up the whole process's lock. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  /** A report's file. */
  static final class SavedReport {
    final Path path;

    /** How many of its items the node lacks. The outbox's lock guards it. */
    int undelivered;

    private SavedReport(Path path) {
      this.path = path;
    }

    void delete() {
      try {
        Files.deleteIfExists(path);
      } catch (IOException e) {
        Log.warn("a delivered report stays in the data folder: " + e);
      }
    }
  }

  /** The reports that earlier processes left behind, oldest first. */
  final List<SavedReport> inherited = new ArrayList<>();

  private final Path path;
  private final Path reports;
  private FileChannel lock;
  private String predecessor;
  private long lastReport;

  private Folder(Path path) {
    this.path = path;
    this.reports = path.resolve("reports");
  }

  static Folder open(Settings settings) throws IOException {
    Files.createDirectories(settings.data.resolve("reports"));
    Folder folder = new Folder(settings.data.toRealPath());
    if (!HELD.add(folder.path)) {
      throw new IOException(IN_USE);
    }
    try {
      folder.takeLock();
      folder.succeed(settings);
      folder.listReports();
      return folder;
    } catch (IOException e) {
      folder.close();
      throw e;
    }
  }

  private void takeLock() throws IOException {
    lock = FileChannel.open(path.resolve("executor.lock"), CREATE, WRITE);
    for (int tries = 1; lock.tryLock() == null; tries++) {
      if (tries == LOCK_TRIES) {
        throw new IOException(IN_USE);
      }
      try {
        Thread.sleep(LOCK_PAUSE_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the wait for its lock was interrupted");
      }
    }
  }

  /** The names are checked because a folder that was copied from a live executor proves nothing. */
  private void succeed(Settings settings) throws IOException {
    Path file = path.resolve("incarnation");
    String names = settings.app + "/" + settings.name + " ";
    String last = Files.exists(file) ? read(file).trim() : "";
    if (last.startsWith(names) && last.substring(names.length()).matches("[!-~]{1,255}")) {
      predecessor = last.substring(names.length());
    }
    write(file, names + settings.incarnation + "\n");
  }

  private void listReports() throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(reports)) {
      files.forEach(file -> names.add(file.getFileName().toString()));
    }
    Collections.sort(names);
    for (String name : names) {
      if (name.matches("[0-9]{12}\\.json")) {
        inherited.add(new SavedReport(reports.resolve(name)));
        lastReport = Long.parseLong(name.substring(0, name.indexOf('.')));
      } else if (name.endsWith(".tmp")) {
        Files.delete(reports.resolve(name));
      }
    }
  }

  /** The incarnation that held the folder last, and so is dead; or null. */
  String predecessor() {
    return predecessor;
  }

  /** Names a file, and does not create it. */
  SavedReport nextReport() {
    return new SavedReport(reports.resolve(String.format(Locale.ROOT, "%012d.json", ++lastReport)));
  }

  /** Whether that much output would leave enough of the disk for results. */
  boolean hasRoomForOutput(long size) {
    File disk = reports.toFile();
    long total = disk.getTotalSpace();
    return total == 0 || disk.getUsableSpace() >= Math.min(total / 8 * 3, MAX_RESERVE) + size;
  }

  static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  /** The file is whole or absent after a crash, and only its owner may read it. */
  static void write(Path file, String text) throws IOException {
    Path temporary = Files.createTempFile(file.getParent(), null, ".tmp");
    try {
      try (FileOutputStream out = new FileOutputStream(temporary.toFile())) {
        out.write(text.getBytes(UTF_8));
        out.getFD().sync();
      }
      Files.move(temporary, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    if (File.separatorChar == '/') { // Windows cannot open a folder to sync it.
      try (FileChannel parent = FileChannel.open(file.getParent())) {
        parent.force(true);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      if (lock != null) {
        lock.close();
      }
    } finally {
      HELD.remove(path);
    }
  }
}
