package belfry.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import belfry.internal.Text;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;

/** A run's output: repaired, limited, and handed on in pieces. It ignores what comes too late. */
public final class Output extends OutputStream {
  private static final int PIECE = 16 * 1024; // characters, so far below a chunk's limit in bytes

  private final Offer offer;
  private final Sink sink;
  private long size;
  private long dropped;
  private boolean isOver;
  private CharsetDecoder decoder;
  private ByteBuffer unfinished; // the start of a character that the next write may complete

  Output(Offer offer, Sink sink) {
    this.offer = offer;
    this.sink = sink;
  }

  /** Adds the text, and a line break unless it ends in one. */
  public synchronized void println(String line) {
    print(line.endsWith("\n") ? line : line + "\n");
  }

  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (decoder == null) {
      decoder = UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
      unfinished = ByteBuffer.allocate(0);
    }
    for (int done = 0; done < length && !isOver; done += PIECE) {
      int count = Math.min(length - done, PIECE);
      ByteBuffer piece = ByteBuffer.allocate(unfinished.remaining() + count);
      piece.put(unfinished).put(bytes, offset + done, count).flip();
      CharBuffer text = CharBuffer.allocate(piece.remaining());
      decoder.decode(piece, text, false);
      unfinished = piece;
      print(text.flip().toString());
    }
  }

  synchronized void end() {
    if (unfinished != null && unfinished.hasRemaining()) {
      print("\uFFFD");
    }
    admitToDropping();
    isOver = true;
  }

  private void print(String text) {
    for (int start = 0; start < text.length() && !isOver; ) {
      int end = Math.min(start + PIECE, text.length());
      if (end < text.length() && Character.isHighSurrogate(text.charAt(end - 1))) {
        end--;
      }
      printPiece(Text.repair(text.substring(start, end)));
      start = end;
    }
  }

  private void printPiece(String text) {
    String fitting = Text.cut(text, offer.outputLimit - size);
    // The note is held back with the text, or each dropped piece would leave a note behind.
    boolean hasRoom = dropped == 0 || sink.hasRoom();
    if (!hasRoom || !admitToDropping() || !emit(fitting)) {
      dropped += Text.size(fitting);
    } else if (fitting.length() < text.length()) {
      emit("\n[belfry: output cut at the limit of " + offer.outputLimit + " bytes]\n");
      isOver = true;
    }
  }

  private boolean admitToDropping() {
    if (dropped > 0 && emit("\n[belfry: " + dropped + " bytes of output could not be kept]\n")) {
      dropped = 0;
    }
    return dropped == 0;
  }

  private boolean emit(String text) {
    int bytes = Text.size(text);
    boolean isTaken = bytes == 0 || sink.addOutput(offer.id, size, text, bytes);
    size += isTaken ? bytes : 0;
    return isTaken;
  }
}
