import com.xxl.job.core.biz.model.ReturnT;
import com.xxl.job.core.handler.IJobHandler;
import com.xxl.job.core.log.XxlJobLogger;

/** A handler as 2.2 wants it. */
class Handler extends IJobHandler {
  private final Main.Work work;

  Handler(Main.Work work) {
    this.work = work;
  }

  static void log(String line) {
    XxlJobLogger.log("{}", line);
  }

  @Override
  public ReturnT<String> execute(String params) throws Exception {
    return new ReturnT<>(ReturnT.SUCCESS_CODE, work.run(params));
  }
}
