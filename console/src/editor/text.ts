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
});

export const schedules = catalog({
  none: ["On demand", "手动"],
  cron: ["Cron", "Cron"],
  every: ["Fixed rate", "固定频率"],
  fixed_delay: ["Fixed delay", "固定间隔"],
  at: ["Once", "单次"],
});

export const works = catalog({
  handler: ["Handler", "处理器"],
  script: ["Script", "脚本"],
  command: ["Command", "命令"],
  http: ["HTTP", "HTTP"],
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
