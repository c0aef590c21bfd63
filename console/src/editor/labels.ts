import { catalog } from "../core/language";

/** Each field of a job or workflow: its label, and perhaps a hint. */
export const jobLabels = catalog({
  app: [["App"], ["应用"]],
  name: [
    ["Name", "Letters, digits, _ . and -"],
    ["名称", "可用文字、数字和 _ . -"],
  ],
  id: [
    ["Id", "Assigned, if empty"],
    ["ID", "留空则自动分配"],
  ],
  renamed_from: [["Former name"], ["原名称"]],
  description: [["Description"], ["描述"]],
  owner: [
    ["Owner", "Whom to ask about it"],
    ["负责人", "有问题时找谁"],
  ],
  tags: [
    ["Tags", "Separated by commas"],
    ["标签", "用逗号分隔"],
  ],

  cron: [
    ["Cron expression", "Quartz, Spring or Unix"],
    ["Cron 表达式", "支持 Quartz、Spring 和 Unix 格式"],
  ],
  cron_dialect: [
    ["Cron dialect", "Recognised from the expression, if empty"],
    ["Cron 方言", "留空则根据表达式自动识别"],
  ],
  every: [
    ["Every", "Such as 30s or 1h30m"],
    ["频率", "如 30s、1h30m"],
  ],
  fixed_delay: [
    ["Delay", "After each firing ends, such as 30s"],
    ["间隔", "从上次触发结束时算起，如 30s"],
  ],
  at: [
    ["At", "In the job's zone"],
    ["触发时间", "按任务时区"],
  ],
  resident: [["Resident"], ["常驻"]],
  "hook.verify": [
    ["Sender", "How it proves itself"],
    ["发送方", "决定如何校验请求"],
  ],
  "hook.secret": [
    ["Shared secret", "What the sender signs with, or sends"],
    ["共享密钥", "发送方用来签名或随请求发送的密钥"],
  ],
  "hook.events": [
    ["Events", "Separated by commas. All, if empty."],
    ["事件", "用逗号分隔；留空则接受全部"],
  ],
  zone: [["Time zone"], ["时区"]],
  initial_delay: [
    ["Initial delay", "After the schedule is saved"],
    ["首次延迟", "从保存定时规则时算起"],
  ],
  starts: [
    ["Starts", "In the job's zone"],
    ["开始时间", "按任务时区"],
  ],
  ends: [
    ["Ends", "In the job's zone"],
    ["结束时间", "按任务时区"],
  ],
  calendar: [
    ["Calendar", "Says which days are closed"],
    ["日历", "规定哪些日子是休息日"],
  ],
  calendar_roll: [
    ["On a closed day", "Skip the instant, or move it to an open day"],
    ["遇休息日", "跳过，或改到相邻的工作日"],
  ],
  open_day: [
    ["Only on these open days", "Of each month, such as 1, or -1 for the last"],
    ["每月第几个工作日", "如 1；-1 表示最后一个"],
  ],
  jitter: [
    ["Jitter", "A fixed delay below this, to spread load"],
    ["抖动", "在此范围内固定延后，用于错峰"],
  ],
  paused: [["Create it paused"], ["创建后先暂停"]],

  handler: [
    ["Handler", "Those that executors announce are offered"],
    ["处理器", "可从执行器上报的处理器中选择"],
  ],
  "script.language": [["Language"], ["语言"]],
  "script.source": [
    ["Source", "Escape, then Tab, leaves the editor"],
    ["源码", "先按 Esc 再按 Tab 可跳出编辑器"],
  ],
  "script.changed": [["Source changed"], ["源码修改时间"]],
  command: [
    ["Program and arguments", "One in each box. No shell is involved."],
    ["程序及参数", "每格一项，不经过 shell 解析"],
  ],
  "http.url": [
    ["URL", "A path alone is routed over the app's addresses"],
    ["URL", "只填路径时，在应用的各地址间路由"],
  ],
  "http.method": [
    ["Method", "POST with a body, else GET"],
    ["请求方法", "默认：有请求体为 POST，否则为 GET"],
  ],
  "http.headers": [["Headers"], ["请求头"]],
  "http.body": [["Body"], ["请求体"]],
  params: [
    [
      "Parameters",
      "May hold {{due}}, {{due-1d:%F}}, {{due-1M:%Y-%m}}, {{due-1b:%F}}, {{shard}}, {{shard_param}}, {{run_id}}",
    ],
    [
      "参数",
      "可用 {{due}}、{{due-1d:%F}}、{{due-1M:%Y-%m}}、{{due-1b:%F}}、{{shard}}、{{shard_param}}、{{run_id}}",
    ],
  ],
  inputs: [
    [
      "Inputs",
      "Names with their defaults. A trigger may give other values; {{inputs.NAME}} reads one.",
    ],
    ["输入", "名称及默认值。触发时可另行赋值，用 {{inputs.名称}} 读取"],
  ],
  properties: [["Properties"], ["属性"]],
  context_argument: [
    ["Add Elastic-Job's context as the last argument"],
    ["把 Elastic-Job 上下文作为最后一个参数"],
  ],
  user: [
    ["Account", "If the agent allows it"],
    ["运行账号", "需 agent 允许"],
  ],
  dir: [["Folder"], ["工作目录"]],
  env: [
    ["Environment", "A value may hold {{secret.NAME}}, {{inputs.NAME}} or {{outputs.STEP.NAME}}"],
    ["环境变量", "值中可用 {{secret.名称}}、{{inputs.名称}} 或 {{outputs.步骤.名称}}"],
  ],
  "artifact.url": [
    ["Artifact URL", "A file, tar or zip. Each run starts in a private copy of it."],
    ["制品地址", "单个文件、tar 或 zip；每次运行都在它的独立副本中启动"],
  ],
  "artifact.sha256": [
    ["Artifact SHA-256", "64 hex digits, as sha256sum prints"],
    ["制品 SHA-256", "64 位十六进制数，即 sha256sum 的输出"],
  ],
  image: [
    [
      "Image",
      "An OCI image as the root. It implies a sandbox. A job with no program runs the image's own.",
    ],
    ["镜像", "以 OCI 镜像作为根目录；指定后总是在沙箱中运行。任务未填程序时，运行镜像自带的入口"],
  ],
  "sandbox.network": [["Let it use the network"], ["允许访问网络"]],
  "sandbox.write": [
    ["Folders that it may write to", "Of the agent's machine, if its --allow-write has them"],
    ["可写目录", "agent 所在机器上的目录，需经 --allow-write 允许"],
  ],
  secret_keys: [
    ["Further secrets", "Values to mask whatever their key, such as env.DATABASE_URL"],
    ["其他密文", "无论键名都隐藏的值，如 env.DATABASE_URL"],
  ],
  "resources.cpu": [
    ["CPU", "Cores, such as 0.5"],
    ["CPU", "核数，如 0.5"],
  ],
  "resources.memory": [
    ["Memory", "Such as 512MB"],
    ["内存", "如 512MB"],
  ],
  output_limit: [["Output kept"], ["输出保留上限"]],

  route: [["Route"], ["路由策略"]],
  labels: [
    ["Labels", "Only executors with all of these"],
    ["执行器标签", "只使用带有全部这些标签的执行器"],
  ],
  executor: [["Only this executor"], ["指定执行器"]],
  "shards.count": [["Shards"], ["分片数"]],
  "shards.params": [
    ["Shard parameters", "One for each shard, in order"],
    ["分片参数", "按顺序，每个分片一项"],
  ],
  "shards.strategy": [["Strategy"], ["分片策略"]],
  "shards.reassign": [
    ["Rerun a lost shard at once on a survivor"],
    ["分片丢失时立即转移到存活的执行器"],
  ],
  "shards.disabled": [
    ["Disabled shards", "Such as 0, 3"],
    ["禁用的分片", "如 0, 3"],
  ],

  overlap: [
    ["Overlap", "When the last firing has not ended"],
    ["重叠策略", "上一次触发尚未结束时"],
  ],
  overlap_scope: [["Overlap scope"], ["重叠判定范围"]],
  queue_limit: [
    ["Queue limit", "Further firings are skipped"],
    ["排队上限", "超出的触发将被跳过"],
  ],
  misfire: [
    ["Misfire", "Which late instants still run"],
    ["错过策略", "迟到的时刻补跑哪些"],
  ],
  misfire_after: [["Late after"], ["迟到阈值"]],
  start_within: [
    ["Start within", "How long to wait for an executor"],
    ["启动时限", "等待执行器上线的时长"],
  ],
  when_cut_off: [
    ["When cut off", "What an agent or SDK does with a run when it hears no node"],
    ["失联时", "agent 或 SDK 联系不上节点时如何处理运行"],
  ],
  timeout: [
    ["Timeout", "Such as 10m. None, if empty."],
    ["超时时间", "如 10m；留空则不限"],
  ],
  retries: [
    ["Retries", "Attempts after the first"],
    ["重试次数", "不含首次运行"],
  ],
  retry_delay: [["Retry delay"], ["重试间隔"]],
  retry_backoff: [
    ["Retry backoff", "Multiplies each further delay"],
    ["退避倍数", "每次重试间隔乘以该值"],
  ],
  then: [
    ["Then trigger", "Jobs, once all shards have succeeded"],
    ["后续任务", "所有分片成功后触发，用逗号分隔"],
  ],

  alert: [
    ["Channels", "The app's, if none is chosen"],
    ["告警渠道", "不选则使用应用的渠道"],
  ],
  alert_on: [["Alert on"], ["告警条件"]],
  warn_after: [
    ["Warn after", "Alerts on a slow run, and lets it go on"],
    ["慢运行阈值", "超过则告警，但不终止运行"],
  ],
  expect_success_within: [["Expect a success within"], ["最长无成功时间"]],
  remind_every: [["Remind every"], ["重复提醒间隔"]],
  metrics: [
    ["Export its last success, duration and state as metrics"],
    ["把上次成功时间、耗时和状态导出为监控指标"],
  ],

  steps: [["Steps"], ["步骤"]],
});
