package belfry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The settings that say how to reach a node: their defaults, and their checks. */
public final class Environment {
  private Environment() {}

  /** An environment variable, of which an empty one counts as unset. */
  public static String variable(String name, String fallback) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? fallback : value;
  }

  /** The URLs of a comma-separated list, or for null those of $BELFRY_SERVER. */
  public static List<String> servers(String given) {
    String urls = given != null ? given : variable("BELFRY_SERVER", "http://127.0.0.1:8080");
    List<String> servers = new ArrayList<>();
    for (String url : urls.split(",", -1)) {
      if (!url.trim().isEmpty()) {
        servers.add(checkUrl(url.trim()).replaceFirst("/+$", ""));
      }
    }
    if (servers.isEmpty()) {
      throw new IllegalArgumentException("the list of servers is empty");
    }
    return servers;
  }

  private static String checkUrl(String url) {
    if (url.contains("@")) {
      throw new IllegalArgumentException("the server must not hold a user or password");
    }
    String mistake = "the server '" + url + "' is not a URL such as http://host:8080";
    try {
      URI uri = new URI(url);
      if (url.matches("https?://.*") && uri.getAuthority() != null && uri.getPort() <= 65535) {
        return url;
      }
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(mistake, e);
    }
    throw new IllegalArgumentException(mistake);
  }

  /** The token that is given, or for null that of the variable, or of the file VARIABLE_FILE. */
  public static String token(String given, String variable) {
    String token = given != null ? given : variable(variable, null);
    String file = variable(variable + "_FILE", null);
    if (token == null && file != null) {
      try {
        token = new String(Files.readAllBytes(Paths.get(file)), UTF_8).replace("\uFEFF", "");
      } catch (IOException e) {
        throw new IllegalArgumentException(variable + "_FILE cannot be read: " + e, e);
      }
    }
    token = token == null ? "" : token.trim();
    if (token.chars().anyMatch(c -> c < ' ')) {
      throw new IllegalArgumentException("the token must be one line");
    }
    return token;
  }

  /** A context that trusts the certificates of a PEM file, and no others. */
  public static SSLContext trusting(Path caFile) {
    try (InputStream in = Files.newInputStream(caFile)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("ca-" + store.size(), each);
      }
      if (store.size() == 0) {
        throw new CertificateException("it holds no certificate");
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException("the CA file '" + caFile + "' cannot be used: " + e, e);
    }
  }
}
