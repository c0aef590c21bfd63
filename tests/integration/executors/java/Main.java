import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.handler.IJobHandler;
import java.lang.reflect.Method;

/** Main CENTRE APP PORT, with the token in TOKEN. Handler adapts it to the library's version. */
public class Main {
  interface Work {
    String run(String params) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    register(
        "succeed",
        params -> {
          Handler.log("working on " + params);
          return params;
        });
    register(
        "fail",
        params -> {
          throw new IllegalStateException("failed on purpose");
        });
    register(
        "hold",
        params -> {
          Handler.log("holding");
          try {
            Thread.sleep(Long.MAX_VALUE);
          } finally {
            System.out.println("released " + params);
          }
          return "";
        });

    XxlJobExecutor executor = new XxlJobExecutor();
    executor.setAdminAddresses(args[0]);
    executor.setAppname(args[1]);
    executor.setIp("127.0.0.1");
    executor.setPort(Integer.parseInt(args[2]));
    executor.setAccessToken(System.getenv("TOKEN"));
    executor.setLogPath("logs");
    executor.start();
    Runtime.getRuntime().addShutdownHook(new Thread(executor::destroy));
    Thread.currentThread().join();
  }

  private static void register(String name, Work work) throws Exception {
    for (Method method : XxlJobExecutor.class.getMethods()) {
      if (method.getName().matches("regist(ry)?JobHandler")) { // Renamed in 3.3.
        IJobHandler handler = new Handler(work);
        method.invoke(null, name, handler);
      }
    }
  }
}
