// The least that connects each kind of executor.
export interface Target {
  url: string;
  app: string;
  token: string;
}

/** What to put in a file of that name, or with no name, to type. */
interface Block {
  file?: string;
  text: string;
}

const VERSION = "0.1.0";
const CLONE = "~/belfry";
const INSTALL_JAVA = `mvn -q -f ${CLONE}/sdk/java install -DskipTests`;

const quoted = (text: string) => JSON.stringify(text);
const forShell = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

const exported = ({ url, token }: Target) => `\
export BELFRY_SERVER=${forShell(url)}
export BELFRY_APP_TOKEN=${forShell(token)}`;

const java = (target: Target): Block[] => [
  {
    file: "Hello.java",
    text: `\
// Maven: belfry:belfry-executor:${VERSION}
import belfry.BelfryExecutor;

public class Hello {
    public static void main(String[] args) throws InterruptedException {
        BelfryExecutor.builder(${quoted(target.app)})
            .handler("hello", run -> run.setMessage("Hello, " + run.params()))
            .build()
            .run();
    }
}`,
  },
  {
    text: `\
${INSTALL_JAVA}
${exported(target)}
java -cp ${CLONE}/sdk/java/belfry-executor/target/belfry-executor-${VERSION}.jar Hello.java`,
  },
];

const spring = (target: Target): Block[] => [
  {
    file: "pom.xml",
    text: `\
<dependency>
  <groupId>belfry</groupId>
  <artifactId>belfry-spring-boot-starter</artifactId>
  <version>${VERSION}</version>
</dependency>`,
  },
  {
    file: "Hello.java",
    text: `\
import belfry.Run;
import belfry.spring.BelfryJob;
import org.springframework.stereotype.Component;

@Component
class Hello {
    @BelfryJob
    String hello(Run run) {
        return "Hello, " + run.params();
    }
}`,
  },
  {
    text: `\
${INSTALL_JAVA}
export BELFRY_APP=${forShell(target.app)}
${exported(target)}
mvn spring-boot:run`,
  },
];

const go = (target: Target): Block[] => [
  {
    file: "main.go",
    text: `\
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"belfry"
)

func main() {
	executor := &belfry.Executor{App: ${quoted(target.app)}}
	executor.Handle("hello", func(ctx context.Context, run *belfry.Run) error {
		run.SetMessage("Hello, " + run.Params)
		return nil
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := executor.Run(ctx); err != nil {
		log.Fatal(err)
	}
}`,
  },
  {
    text: `\
go mod init hello
go mod edit -replace belfry=$HOME/belfry/sdk/go
go mod tidy && go build
${exported(target)}
./hello`,
  },
];

const python = (target: Target): Block[] => [
  {
    file: "hello.py",
    text: `\
import belfry

executor = belfry.Executor(${quoted(target.app)})

@executor.handler("hello")
def hello(run):
    return f"Hello, {run.params}"

executor.run()`,
  },
  {
    text: `\
pip install ${CLONE}/sdk/python
${exported(target)}
python hello.py`,
  },
];

const c = (target: Target): Block[] => [
  {
    file: "hello.c",
    text: `\
#include <belfry.h>
#include <stdio.h>

static int hello(BelfryRun *run, void *data) {
    (void)data;
    belfry_run_set_message(run, "Hello, %s", belfry_run_params(run));
    return 0;
}

int main(void) {
    BelfryExecutor *executor = belfry_executor_new(${quoted(target.app)});
    belfry_executor_add_handler(executor, "hello", hello, NULL);
    if (!belfry_executor_start(executor))
        fprintf(stderr, "%s\\n", belfry_executor_error(executor));
    belfry_executor_wait(executor);
    belfry_executor_free(executor);
    return 1;
}`,
  },
  {
    text: `\
cc hello.c -o hello $(pkg-config --cflags --libs belfry)
${exported(target)}
./hello`,
  },
];

const agent = (target: Target): Block[] => [
  { text: `${exported(target)}\nbelfry agent --app ${target.app}` },
];

const xxlJava = ({ url, app, token }: Target) => `\
// Maven: com.xuxueli:xxl-job-core, unmodified
@Bean
public XxlJobSpringExecutor xxlJobExecutor() {
    XxlJobSpringExecutor executor = new XxlJobSpringExecutor();
    executor.setAdminAddresses(${quoted(url)});
    executor.setAppname(${quoted(app)});
    executor.setAccessToken(${quoted(token)});
    executor.setPort(9999);
    executor.setLogPath("logs");
    return executor;
}

@XxlJob("hello")
public void hello() {
    XxlJobHelper.log("Hello, {}", XxlJobHelper.getJobParam());
}`;

const xxlGo = ({ url, app, token }: Target) => `\
// Set the app's "exclusive" to "handler" if jobs share a handler.
package main

import (
	"context"
	"log"

	xxl "github.com/xxl-job/xxl-job-executor-go"
)

func main() {
	executor := xxl.NewExecutor(
		xxl.ServerAddr(${quoted(url)}),
		xxl.RegistryKey(${quoted(app)}),
		xxl.AccessToken(${quoted(token)}),
	)
	executor.Init()
	executor.RegTask("hello", func(_ context.Context, run *xxl.RunReq) string {
		return "Hello, " + run.ExecutorParams
	})
	log.Fatal(executor.Run())
}`;

const xxlPython = ({ url, app, token }: Target) => `\
# pip install pyxxl
from pyxxl import ExecutorConfig, PyxxlRunner
from pyxxl.ctx import g

runner = PyxxlRunner(ExecutorConfig(
    xxl_admin_baseurl=${quoted(`${url}/api/`)},
    executor_app_name=${quoted(app)},
    access_token=${quoted(token)},
))

@runner.register(name="hello")
async def hello():
    return f"Hello, {g.xxl_run_data.executorParams}"

runner.run_executor()`;

export const LINKED = { java, spring, go, python, c, agent };
export const STOCK = { java: xxlJava, go: xxlGo, python: xxlPython };

export const STOCK_NAMES = { java: "Java", go: "Go", python: "Python" };
export const KIND_NAMES = {
  java: "Java",
  spring: "Spring Boot",
  go: "Go",
  python: "Python",
  c: "C",
  agent: "Agent",
  stock: "XXL-JOB",
};
