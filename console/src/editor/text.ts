import { catalog } from "../core/language";

export const text = catalog({
  basics: ["Basics", "基本信息"],
  when: ["When", "何时触发"],
  what: ["What", "执行内容"],
  where: ["Where", "执行位置"],
  policies: ["Policies", "运行策略"],
  alerts: ["Alerts", "告警"],
  steps: ["Steps", "步骤"],
  notes: ["Notes and id", "备注与 ID"],
  limits: ["Start, end, calendar and jitter", "起止时间、日历与抖动"],
  onAgent: ["Account, environment and resources", "账号、环境变量与资源"],
  customType: ["Settings of a custom job type", "自定义任务类型的配置"],
  narrow: ["Limit to some executors", "限定执行器"],
  morePolicies: ["Backoff, queue and misfire", "退避、排队与错过策略"],
  moreAlerts: ["What to alert on, and how often", "告警条件与频率"],
  create: ["Create", "创建"],
  noApps: ["A job needs an app", "任务必须属于一个应用"],
  noAppsHint: ["Add one under Apps first.", "请先在“应用”中新建。"],
  nextInstants: [
    (zone: string) => `Next, in ${zone}`,
    (zone: string) => `接下来的触发时间（${zone}）`,
  ],
  never: ["It will never be due.", "今后不会再触发。"],
  builder: ["Build the expression", "生成 Cron 表达式"],
  repeat: ["Repeat", "重复周期"],
  interval: ["Interval", "间隔"],
  minute: ["At minute", "第几分钟"],
  time: ["At", "时间"],
  weekdays: ["On", "星期"],
  monthDay: ["On day", "日期"],
  lastDay: ["The last", "最后一天"],
  addStep: ["Add a step", "添加步骤"],
  stepJob: ["Job", "任务"],
  stepName: ["Step name", "步骤名称"],
  stepNeeds: ["Needs", "依赖步骤"],
  stepWhen: ["Runs on", "执行条件"],
  beyondBuilder: [
    "The builder cannot express this schedule, so it leaves it alone.",
    "生成器无法表示当前的表达式，因此不会改动它。",
  ],
  buildAnew: ["Build another in its place", "重新生成并替换"],
  secrets: ["Secrets", "密文"],
  paste: ["Paste YAML", "粘贴 YAML"],
  yaml: ["YAML", "YAML"],
  pasteHint: [
    "One job or workflow, as in a job file. It replaces what the form holds.",
    "一个任务或工作流，写法同任务文件。它会替换表单中现有的内容。",
  ],
  fillIn: ["Fill in the form", "填入表单"],
  pasteOne: [
    "Paste one job or workflow, and nothing else. “belfry apply” takes a whole file.",
    "请只粘贴一个任务或工作流；整个文件请用 belfry apply 导入。",
  ],
  originalGone: ["The job to copy no longer exists.", "要复制的任务已不存在。"],
  secretsNotCopied: [
    "Secrets are not copied. Give each of them again, or remove it.",
    "密文不会被复制，请逐个重新输入或删除。",
  ],
  hook: ["Webhook", "Webhook 触发"],
  hookOn: ["Let a webhook trigger it", "允许通过 Webhook 触发"],
  hookUrl: ["Once it is saved, the sender posts to:", "保存后，发送方应向此地址发送 POST 请求："],
  residentHint: [
    "Each shard is kept running, once, and starts again whenever it exits. It needs an agent or an SDK.",
    "每个分片始终保持一个实例在运行，退出后自动重启。需要 agent 或 SDK。",
  ],
  isolation: ["Artifact, image and sandbox", "制品、镜像与沙箱"],
  sandboxOn: [
    "Run it in a sandbox, with its own processes and /tmp, and a read-only root",
    "在沙箱中运行：独立的进程空间和 /tmp，根目录只读",
  ],
  stepWork: ["Work", "执行内容"],
  ownJob: ["The step defines this job", "该任务由本步骤定义"],
  loseJobsTitle: ["Remove the jobs of these steps?", "删除这些步骤定义的任务？"],
  loseJobsHint: [
    "To rename a step and keep its job, change its “Step name”, and leave its “Job” as it was.",
    "若只想给步骤改名并保留任务，请修改“步骤名称”，不要改动“任务”。",
  ],
  saveAndRemove: ["Save and remove", "保存并删除"],
  stepData: ["Inputs and fan-out", "输入与扇出"],
  stepInputs: ["Values for its inputs", "传给任务的输入"],
  stepInputsHint: [
    "May hold {{inputs.NAME}} and {{outputs.STEP.NAME}}",
    "可用 {{inputs.名称}} 和 {{outputs.步骤.名称}}",
  ],
  forEach: ["For each item of", "逐项运行"],
  forEachHint: [
    "An output that is a JSON array, as STEP.NAME",
    "值为 JSON 数组的输出，写作 步骤.名称",
  ],
  maxParallel: ["Items at a time", "最大并行项数"],
  stepPolicies: ["Timeout, retries, labels and secrets", "超时、重试、标签与密文"],
  stepOnAgent: ["Account and environment", "账号与环境变量"],
});

export const schedules = catalog({
  none: ["On demand", "手动"],
  cron: ["Cron", "Cron"],
  every: ["Fixed rate", "固定频率"],
  fixed_delay: ["Fixed delay", "固定间隔"],
  at: ["Once", "单次"],
  resident: ["Resident", "常驻"],
});

export const works = catalog({
  handler: ["Handler", "处理器"],
  script: ["Script", "脚本"],
  command: ["Command", "命令"],
  http: ["HTTP", "HTTP"],
});

export const stepWorks = catalog({
  job: ["That job's", "沿用该任务"],
  handler: ["Its own handler", "自带处理器"],
  script: ["Its own script", "自带脚本"],
  command: ["Its own command", "自带命令"],
  http: ["Its own HTTP call", "自带 HTTP 请求"],
});

export const placements = catalog({
  route: ["Routed", "路由"],
  shards: ["Sharded", "分片"],
});

export const repeats = catalog({
  seconds: ["Every few seconds", "每隔几秒"],
  minutes: ["Every few minutes", "每隔几分钟"],
  hours: ["Every few hours", "每隔几小时"],
  daily: ["Daily", "每天"],
  weekly: ["Weekly", "每周"],
  monthly: ["Monthly", "每月"],
});
