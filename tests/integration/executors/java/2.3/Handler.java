import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.handler.IJobHandler;

/** A handler as 2.3 and later want it. */
class Handler extends IJobHandler {
  private final Main.Work work;

  Handler(Main.Work work) {
    this.work = work;
  }

  static void log(String line) {
    XxlJobHelper.log("{}", line);
  }

  @Override
  public void execute() throws Exception {
    XxlJobHelper.handleSuccess(work.run(XxlJobHelper.getJobParam()));
  }
}
