package belfry.spring.xxljob;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import belfry.Run;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** XxlJobHelper logs only to a file. This is a temporary one, which is copied to the run's log. */
final class LogFile implements AutoCloseable {
  private static final long READ_EVERY_MILLIS = 200;

  private final Run run;
  private final Path path;
  private final InputStream in; // Unlike a channel, it is not closed by a cancel's interrupt.
  private final Future<?> reading;

  LogFile(Run run, ScheduledExecutorService reader) throws IOException {
    this.run = run;
    path = Files.createTempFile("belfry-run-", ".log");
    in = new FileInputStream(path.toFile());
    reading =
        reader.scheduleWithFixedDelay(
            this::copy, READ_EVERY_MILLIS, READ_EVERY_MILLIS, MILLISECONDS);
  }

  String path() {
    return path.toString();
  }

  private synchronized void copy() {
    byte[] buffer = new byte[8192];
    try {
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        run.output().write(buffer, 0, count);
      }
    } catch (IOException e) {
      if (reading.cancel(false)) {
        run.log("[belfry: XxlJobHelper's log cannot be read: " + e + "]");
      }
    }
  }

  /** It throws nothing, since trouble with the log must not fail a run that has done its work. */
  @Override
  public synchronized void close() {
    copy();
    reading.cancel(false);
    try {
      in.close();
      Files.deleteIfExists(path);
    } catch (IOException e) {
      run.log("[belfry: " + path + " stays behind: " + e + "]");
    }
  }
}
