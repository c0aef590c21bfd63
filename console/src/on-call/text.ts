import { catalog, counted } from "../core/language";

export const text = catalog({
  onCall: ["On call", "值班"],
  allWell: ["Nothing is wrong", "一切正常"],
  problems: [(n: number) => counted(n, "problem"), (n: number) => `发现 ${n} 个问题`],
  nodes: ["Nodes", "节点"],
  openRuns: ["Open runs", "未结束的运行"],
  endedSince: [(time: string) => `Ended since ${time}`, (time: string) => `${time} 以来结束的运行`],
  none: ["None", "无"],
  count: [
    (count: string, word: string) => `${count} ${word.toLowerCase()}`,
    (count: string, word: string) => `${word} ${count}`,
  ],

  alerts: ["Alerts", "告警"],
  noAlerts: ["No job has an open alert", "当前没有告警"],
  event: ["Event", "事件"],
  since: ["Since", "开始于"],
  channels: ["Channels", "告警渠道"],
  noChannel: ["Nobody is told", "未通知任何渠道"],
  open: ["Open", "待处理"],
  acknowledged: ["Acknowledged", "已确认"],
  silenced: ["Silenced", "已静默"],
  acknowledge: ["Acknowledge", "确认"],
  acknowledgeHint: [
    "No more reminders are sent until the job next succeeds. Trouble that gets worse is still told.",
    "在任务下次成功之前不再重复提醒；情况恶化时仍会通知。",
  ],
  acknowledgedCount: [
    (n: number) => `Acknowledged ${counted(n, "alert")}`,
    (n: number) => `已确认 ${n} 条告警`,
  ],
  unacknowledge: ["Reopen", "撤销确认"],

  silences: ["Silences", "静默"],
  noSilences: ["No job is silenced", "没有被静默的任务"],
  silence: ["Silence", "静默"],
  newSilence: ["New silence", "新建静默"],
  silenceHint: [
    "No alerts or reminders are sent, and the jobs go on running. Trouble that outlasts the silence is told when that ends.",
    "静默期间不发送告警和提醒，任务照常运行。静默结束时仍未恢复的异常会再通知。",
  ],
  silencedCount: [
    (n: number) => `Silenced ${counted(n, "job")}`,
    (n: number) => `已静默 ${n} 个任务`,
  ],
  unsilence: ["End the silence", "解除静默"],
  until: ["Until", "截止时间"],
  by: ["By", "操作人"],

  retryPeriod: ["Retry what failed", "批量重试"],
  retryHint: [
    "Takes the runs that were due or ended in a period. Missed instants are backfilled. It is safe to repeat.",
    "重试计划时间或结束时间落在某个时段内的运行，错过的时刻则补跑。重复操作是安全的。",
  ],
  timeHint: [
    (zone: string) => `Such as now-3h, or a time in ${zone}`,
    (zone: string) => `如 now-3h，或具体时间（${zone}）`,
  ],
  lostHint: ["A lost run may have done its work.", "丢失的运行可能实际上已经完成。"],
  plan: [
    (runs: number, instants: number) =>
      `${counted(runs, "run")} will be retried, and ${counted(instants, "instant")} backfilled.`,
    (runs: number, instants: number) => `将重试 ${runs} 次运行，补跑 ${instants} 个时刻。`,
  ],
  planIsPart: [
    "More runs match than are counted here. All of them will be taken.",
    "符合条件的运行多于此处的统计，执行时会全部处理。",
  ],
  retried: [
    (runs: number, instants: number) =>
      `Retried ${counted(runs, "run")}, and backfilled ${counted(instants, "instant")}.`,
    (runs: number, instants: number) => `已重试 ${runs} 次运行，补跑 ${instants} 个时刻。`,
  ],
  brokeOff: [
    (why: string) => `It broke off, and can be repeated for the rest: ${why}`,
    (why: string) => `操作中断，可再次执行以处理剩余部分：${why}`,
  ],
  leftOut: [
    (n: number, why: string) => `${n} left out: ${why}`,
    (n: number, why: string) => `${n} 个不处理：${why}`,
  ],
  refused: [(n: number) => `${n} refused:`, (n: number) => `${n} 个被拒绝：`],
  andMore: [(n: number) => `and ${n} more`, (n: number) => `另有 ${n} 个`],
});

export const problemKinds = catalog({
  node: ["Node", "节点"],
  cluster: ["Cluster", "集群"],
  executors: ["Executors", "执行器"],
  channel: ["Channels", "告警渠道"],
  jobs: ["Jobs", "任务"],
});

/** What the status counts, beside the states of runs. */
export const countWords = catalog({
  live: ["live", "在线"],
  total: ["in all", "共"],
  ready: ["ready", "就绪"],
  draining: ["draining", "排空中"],
  unreachable: ["unreachable", "无法连接"],
  alerting: ["alerting", "告警中"],
  paused: ["paused", "已暂停"],
  silenced: ["silenced", "已静默"],
});

export const leftOutCauses = catalog({
  succeeded: ["a later run for that time has succeeded", "同一计划时间已有成功的运行"],
  open: ["a later run for that time runs or waits", "同一计划时间已有运行在进行或等待"],
  repeated: ["a later run for that time has taken its place", "已被同一计划时间的后续运行取代"],
  step: ["a step of a workflow that has ended", "属于已结束的工作流的步骤"],
  cancelled: ["it was cancelled before it started", "已在开始前取消"],
  paused: ["the job is paused", "任务已暂停"],
  removed: ["the job is gone", "任务已删除"],
  resident: ["the job restarts by itself", "常驻任务会自动重启"],
  trimmed: ["retention may have deleted a later success", "后续的成功记录可能已被清理"],
});

export const markLabels = catalog({
  jobs: [
    ["Jobs", "As app/name, with commas or one a line"],
    ["任务", "写作 应用/名称，用逗号分隔或每行一个"],
  ],
  app: [
    ["Or a whole app", "All the jobs that it now has"],
    ["或整个应用", "该应用现有的全部任务"],
  ],
  for: [
    ["For", "Such as 2h; at most 30d"],
    ["时长", "如 2h，最长 30d"],
  ],
  reason: [
    ["Reason", "For whoever looks next"],
    ["原因", "留给下一位查看的人"],
  ],
});

export const retryLabels = catalog({
  app: [
    ["App", "All that you operate, if empty"],
    ["应用", "留空则为你可操作的全部应用"],
  ],
  job: [
    ["Only this job", "As app/name"],
    ["仅此任务", "写作 应用/名称"],
  ],
  state: [["States"], ["状态"]],
  since: [["From"], ["起始时间"]],
  until: [
    ["Before", "Now, if empty"],
    ["截止时间", "留空则为当前时间"],
  ],
  dry_run: [["Only count"], ["仅统计"]],
  cursor: [["Cursor"], ["游标"]],
});
