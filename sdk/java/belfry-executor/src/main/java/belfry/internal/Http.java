package belfry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;

/** Calls to a node, over the one HTTP client that Java 8 has. */
public final class Http {
  private static final int MAX_REPLY = 64 << 20;

  private final String token;
  private final SSLSocketFactory sockets; // One for all calls, or they would share no connection.

  /** With a null context, the JVM's own decides whom to trust. */
  public Http(String token, SSLContext tls) {
    this.token = token;
    this.sockets = tls == null ? null : tls.getSocketFactory();
  }

  /** A POST of the body, or a GET if that is null. The timeout is of each wait for the peer. */
  public Call call(String server, String path, String body, long timeoutMillis) {
    return new Call(server, path, body, (int) Math.max(timeoutMillis, 1));
  }

  /** A call that is yet to be made. */
  public final class Call {
    private final String server;
    private final String path;
    private final byte[] body;
    private final int timeoutMillis;
    private boolean isRepeatable = true;
    private volatile HttpURLConnection connection;

    private Call(String server, String path, String body, int timeoutMillis) {
      this.server = server;
      this.path = path;
      this.body = body == null ? null : body.getBytes(UTF_8);
      this.timeoutMillis = timeoutMillis;
    }

    /** Keeps the JDK from silently sending a POST again when its connection breaks. */
    public Call atMostOnce() {
      isRepeatable = false;
      return this;
    }

    /** Blocks until there is an answer or a failure. */
    public Reply send() {
      try {
        connect();
      } catch (IOException | IllegalArgumentException e) {
        return new Reply(server, Reply.NOT_SENT, "cannot connect: " + e);
      }
      try {
        if (body != null) {
          try (OutputStream out = connection.getOutputStream()) {
            out.write(body);
          }
        }
        int status = connection.getResponseCode();
        if (status < 100) {
          throw new IOException("it is not HTTP");
        }
        try (InputStream in =
            status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
          return new Reply(server, status, in == null ? "" : read(in));
        }
      } catch (IOException | RuntimeException e) { // The JDK throws the latter after an abort.
        abort();
        return new Reply(server, Reply.NO_ANSWER, "no answer: " + e);
      }
    }

    /** Ends a send that is under way in another thread. It may block. */
    public void abort() {
      if (connection != null) {
        connection.disconnect();
      }
    }

    private void connect() throws IOException {
      connection = (HttpURLConnection) URI.create(server + path).toURL().openConnection();
      if (sockets != null && connection instanceof HttpsURLConnection) {
        ((HttpsURLConnection) connection).setSSLSocketFactory(sockets);
      }
      connection.setConnectTimeout(timeoutMillis);
      connection.setReadTimeout(timeoutMillis);
      connection.setInstanceFollowRedirects(false); // The token is for this server alone.
      connection.setRequestProperty("Accept", "application/json");
      if (!token.isEmpty()) {
        connection.setRequestProperty("Authorization", "Bearer " + token);
      }
      if (body != null) {
        connection.setRequestMethod("POST");
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        if (!isRepeatable) {
          connection.setFixedLengthStreamingMode(body.length);
        }
      }
      connection.connect();
    }

    private String read(InputStream in) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        bytes.write(buffer, 0, count);
        if (bytes.size() > MAX_REPLY) {
          throw new IOException("it has more than " + MAX_REPLY + " bytes");
        }
      }
      if (bytes.size() < connection.getContentLengthLong()) {
        throw new IOException("it broke off");
      }
      return new String(bytes.toByteArray(), UTF_8);
    }
  }
}
