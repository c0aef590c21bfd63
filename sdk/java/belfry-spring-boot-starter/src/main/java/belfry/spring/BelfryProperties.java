package belfry.spring;

import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code belfry.*} properties. */
@ConfigurationProperties("belfry")
public class BelfryProperties {
  /** Whether to start the executor. */
  private boolean enabled = true;

  /** URLs of nodes. Default: http://127.0.0.1:8080. */
  private List<String> server = new ArrayList<>();

  /** The app whose work this application does. Default: spring.application.name. */
  private String app;

  /** The app's token. Its environment variable is BELFRY_APP_TOKEN, not BELFRY_TOKEN. */
  private String token;

  /** The executor's name, unique within the app. Default: the host's name. */
  private String name;

  /** For a job's labels to match. */
  private Map<String, String> labels = new LinkedHashMap<>();

  /** How many runs the executor holds at a time. */
  private int capacity = 16;

  /** The most handlers called at a time. Default: the capacity, up to 1024. */
  private Integer threads;

  /** Cores that jobs with resources may reserve. */
  private double cpu;

  /** Memory that jobs with resources may reserve. */
  private DataSize memory = DataSize.ofBytes(0);

  /** How long a shutdown waits before it cancels runs. */
  private Duration grace = Duration.ofSeconds(30);

  /** A folder in which unreported results outlast the process. */
  private File data;

  /** PEM certificates to trust in place of the JVM's. */
  private File caFile;

  private final Scheduled scheduled = new Scheduled();
  private final XxlJob xxlJob = new XxlJob();
  private final Client client = new Client();

  public boolean isEnabled() {
    return enabled;
  }

  public void setEnabled(boolean enabled) {
    this.enabled = enabled;
  }

  public List<String> getServer() {
    return server;
  }

  public void setServer(List<String> server) {
    this.server = server;
  }

  public String getApp() {
    return app;
  }

  public void setApp(String app) {
    this.app = app;
  }

  public String getToken() {
    return token;
  }

  public void setToken(String token) {
    this.token = token;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public Map<String, String> getLabels() {
    return labels;
  }

  public void setLabels(Map<String, String> labels) {
    this.labels = labels;
  }

  public int getCapacity() {
    return capacity;
  }

  public void setCapacity(int capacity) {
    this.capacity = capacity;
  }

  public Integer getThreads() {
    return threads;
  }

  public void setThreads(Integer threads) {
    this.threads = threads;
  }

  public double getCpu() {
    return cpu;
  }

  public void setCpu(double cpu) {
    this.cpu = cpu;
  }

  public DataSize getMemory() {
    return memory;
  }

  public void setMemory(DataSize memory) {
    this.memory = memory;
  }

  public Duration getGrace() {
    return grace;
  }

  public void setGrace(Duration grace) {
    this.grace = grace;
  }

  public File getData() {
    return data;
  }

  public void setData(File data) {
    this.data = data;
  }

  public File getCaFile() {
    return caFile;
  }

  public void setCaFile(File caFile) {
    this.caFile = caFile;
  }

  public Scheduled getScheduled() {
    return scheduled;
  }

  public XxlJob getXxlJob() {
    return xxlJob;
  }

  public Client getClient() {
    return client;
  }

  /** The hand-over of {@code @Scheduled} methods. */
  public static class Scheduled {
    /**
     * Whether Belfry runs the methods that have Spring's Scheduled annotation, each once across all
     * instances.
     */
    private boolean enabled;

    /** Methods that go on running on every instance, as BEAN.METHOD. A * matches any text. */
    private List<String> exclude = new ArrayList<>();

    /** Whether each start replaces the stored jobs. With false, edits in the console stay. */
    private boolean overwrite = true;

    public boolean isEnabled() {
      return enabled;
    }

    public void setEnabled(boolean enabled) {
      this.enabled = enabled;
    }

    public List<String> getExclude() {
      return exclude;
    }

    public void setExclude(List<String> exclude) {
      this.exclude = exclude;
    }

    public boolean isOverwrite() {
      return overwrite;
    }

    public void setOverwrite(boolean overwrite) {
      this.overwrite = overwrite;
    }
  }

  /** The handling of {@code @XxlJob} methods. */
  public static class XxlJob {
    /** Whether methods with the XxlJob annotation are handlers. */
    private boolean enabled = true;

    /** Whether the application's own XxlJobExecutor bean still starts, and opens its port. */
    private boolean stockExecutor = true;

    public boolean isEnabled() {
      return enabled;
    }

    public void setEnabled(boolean enabled) {
      this.enabled = enabled;
    }

    public boolean isStockExecutor() {
      return stockExecutor;
    }

    public void setStockExecutor(boolean stockExecutor) {
      this.stockExecutor = stockExecutor;
    }
  }

  /** The {@code BelfryClient} bean. */
  public static class Client {
    /** An API token, for triggers. Default: BELFRY_TOKEN. */
    private String token;

    /** How long each try waits for a connection, and for an answer. */
    private Duration timeout = Duration.ofSeconds(30);

    /** How long, from its first failure, a call with a key is tried again. */
    private Duration repeatFor = Duration.ofSeconds(15);

    public String getToken() {
      return token;
    }

    public void setToken(String token) {
      this.token = token;
    }

    public Duration getTimeout() {
      return timeout;
    }

    public void setTimeout(Duration timeout) {
      this.timeout = timeout;
    }

    public Duration getRepeatFor() {
      return repeatFor;
    }

    public void setRepeatFor(Duration repeatFor) {
      this.repeatFor = repeatFor;
    }
  }
}
