import { catalog, counted } from "../core/language";

export const text = catalog({
  search: ["Search", "搜索"],
  tag: ["Tag", "标签"],
  tags: ["Tags", "标签"],
  owner: ["Owner", "负责人"],
  active: ["Active", "已启用"],
  paused: ["Paused", "已暂停"],
  failing: ["In trouble", "异常"],
  schedule: ["Schedule", "定时"],
  recent: ["Recent", "最近结果"],
  next: ["Next", "下次触发"],
  lastFiring: ["Last firing", "上次触发"],
  lastSuccess: ["Last success", "上次成功"],
  work: ["Work", "执行内容"],
  placement: ["Route", "路由"],
  timeout: ["Timeout", "超时时间"],
  retries: ["Retries", "重试次数"],
  then: ["Then", "后续任务"],
  set: ["Applied as set", "所属配置集"],
  newJob: ["New job", "新建任务"],
  newWorkflow: ["New workflow", "新建工作流"],
  noJobs: ["No jobs yet", "还没有任务"],
  noJobsHint: [
    "Write one here, or apply a job file with “belfry apply”.",
    "可以在这里新建，也可以用 belfry apply 导入任务文件。",
  ],
  noWorkflows: ["No workflows yet", "还没有工作流"],
  noWorkflowsHint: [
    "A workflow runs jobs as steps, each after those that it needs.",
    "工作流把多个任务编排成步骤，按依赖顺序执行。",
  ],
  selectAll: ["Select all on this page", "全选本页"],
  select: [(name: string) => `Select ${name}`, (name: string) => `选择 ${name}`],
  selected: [(n: number) => `${n} selected`, (n: number) => `已选 ${n} 项`],
  someJobs: [(n: number) => counted(n, "job"), (n: number) => `${n} 个任务`],
  steps: [(n: number) => counted(n, "step"), (n: number) => `${n} 个步骤`],
  shards: [(n: number) => counted(n, "shard"), (n: number) => `${n} 个分片`],
  titled: [
    (verb: string, name: string) => `${verb} ${name}`,
    (verb: string, name: string) => `${verb} ${name}`,
  ],
  pause: ["Pause", "暂停"],
  pauseHint: [
    "Instants that pass during a pause are skipped. Open runs go on.",
    "暂停期间到期的触发会被跳过，正在进行的运行不受影响。",
  ],
  pausedCount: [(n: number) => `Paused ${counted(n, "job")}`, (n: number) => `已暂停 ${n} 个任务`],
  resume: ["Resume", "恢复"],
  resumedCount: [
    (n: number) => `Resumed ${counted(n, "job")}`,
    (n: number) => `已恢复 ${n} 个任务`,
  ],
  pauseFrom: ["From", "开始"],
  pauseUntil: ["Until", "结束"],
  pauseBy: ["By", "操作人"],
  pauseReason: ["Reason", "原因"],
  trigger: ["Trigger", "触发"],
  triggerHint: [
    "Each runs once now, with its own parameters.",
    "每个任务将以各自的参数立即运行一次。",
  ],
  triggeredCount: [
    (n: number) => `Triggered ${counted(n, "job")}`,
    (n: number) => `已触发 ${n} 个任务`,
  ],
  moreOptions: ["More options", "更多选项"],
  backfill: ["Backfill", "补跑"],
  backfillHint: [
    (zone: string) => `Runs each instant of the schedule between two times, read in ${zone}.`,
    (zone: string) => `按定时规则，补跑两个时间之间的每个时刻（时区：${zone}）。`,
  ],
  backfillPlan: [
    (n: number, done: number) =>
      `${counted(n, "instant")} will run. ${done} already succeeded, and will not.`,
    (n: number, done: number) => `将补跑 ${n} 个时刻；另有 ${done} 个已成功，不再补跑。`,
  ],
  backfillQueued: [
    (n: number) => `Queued ${counted(n, "instant")}`,
    (n: number) => `已加入 ${n} 个补跑时刻`,
  ],
  killAll: ["Kill open runs", "终止未结束的运行"],
  killAllHint: [
    "Every pending and running run of this job is killed, and not retried.",
    "该任务所有等待中和运行中的运行都将被终止，且不会重试。",
  ],
  killedCount: [(n: number) => `Killed ${counted(n, "run")}`, (n: number) => `已终止 ${n} 次运行`],
  history: ["History", "运行历史"],
  versions: ["Versions", "版本"],
  version: ["Version", "版本"],
  yaml: ["YAML", "YAML"],
  allRuns: ["Filter", "筛选"],
  noRuns: ["It has not run yet", "还没有运行记录"],
  noRunsHint: ["Trigger it, or wait for its schedule.", "可以手动触发，或等待定时触发。"],
  shardMap: ["Shard map", "分片分布"],
  unassigned: ["Not assigned", "未分配"],
  graph: ["Steps", "步骤"],
  latestRun: ["Open the latest run", "查看最近一次运行"],
  savedAt: ["Saved", "保存时间"],
  savedBy: ["By", "修改人"],
  current: ["Current", "当前"],
  compare: [
    (from: number, to: number) => `From version ${from} to version ${to}`,
    (from: number, to: number) => `版本 ${from} → 版本 ${to}`,
  ],
  versionNumber: [(n: number) => `Version ${n}`, (n: number) => `版本 ${n}`],
  compareWith: ["Compare with", "对比对象"],
  withPrevious: ["With the one before", "与上一版对比"],
  withCurrent: ["With the current", "与当前版本对比"],
  noDifference: ["They are the same", "两个版本没有差异"],
  source: ["Source", "源码"],
  rollBack: ["Roll back", "回滚"],
  rollBackTitle: [(n: number) => `Roll back to version ${n}?`, (n: number) => `回滚到版本 ${n}？`],
  rollBackHint: [
    "It is saved as a new version, so nothing is lost.",
    "回滚会保存为一个新版本，已有版本不会丢失。",
  ],
  rolledBack: ["Rolled back", "已回滚"],
  onDemand: ["On demand", "手动触发"],
  every: [(span: string) => `Every ${span}`, (span: string) => `每隔 ${span}`],
  fixedDelay: [
    (span: string) => `${span} after each firing ends`,
    (span: string) => `每次结束后间隔 ${span}`,
  ],
  once: [(time: string) => `Once, at ${time}`, (time: string) => `仅在 ${time} 触发一次`],
  ended: ["Ended", "已结束"],
  pauses: ["pauses", "将暂停："],
  resumes: ["resumes", "将恢复："],
  pauseToCome: ["A pause is planned. Resume calls it off.", "已计划暂停；点“恢复”可取消。"],
  plannedCount: [
    (verb: string, n: number, time: string) =>
      `${verb} planned for ${counted(n, "job")}, at ${time}`,
    (verb: string, n: number, time: string) => `${n} 个任务将于 ${time} ${verb}`,
  ],
  jobsAndWorkflows: ["Jobs and workflows", "任务与工作流"],
  removed: ["It has been removed.", "它已被删除。"],
  copy: ["Make a copy", "创建副本"],
  usedBy: ["Used by", "被引用于"],
  usedByHidden: [
    (n: number) => `${n} in apps that you cannot see`,
    (n: number) => `${n} 个位于你无权查看的应用`,
  ],
  triggerSaved: [
    "It runs as it was last saved. Your unsaved changes stay in the editor.",
    "将按已保存的版本运行；未保存的修改仍保留在编辑器中。",
  ],
  rollBackSecrets: [
    (fields: string) => `These secrets go back to what they were in that version too: ${fields}`,
    (fields: string) => `以下密文也会恢复为该版本中的值：${fields}`,
  ],
  backfillUnderWay: [
    (n: number) => `${n} already under way or waiting, and left out.`,
    (n: number) => `另有 ${n} 个正在运行或等待中，不再重复补跑。`,
  ],
  backfillWaiting: [
    (n: number) => `Backfill: ${counted(n, "instant")} waiting`,
    (n: number) => `补跑：${n} 个时刻等待中`,
  ],
  cancelBackfill: ["Cancel the backfill", "取消补跑"],
  cancelBackfillHint: [
    "The instants that wait will not run. Open runs go on.",
    "等待中的时刻将不再运行，已开始的运行不受影响。",
  ],
  backfillCancelled: [
    (n: number) => `Cancelled ${counted(n, "instant")}`,
    (n: number) => `已取消 ${n} 个补跑时刻`,
  ],
});

export const troubles = catalog({
  failed: ["Failing", "失败"],
  "timed-out": ["Timing out", "超时"],
  lost: ["Lost", "丢失"],
  missed: ["Missed", "已错过"],
  stalled: ["Stalled", "积压"],
  slow: ["Slow", "运行过慢"],
  silent: ["No recent success", "长时间未成功"],
  unheard: ["Executor unheard", "执行器失联"],
});

export const triggerLabels = catalog({
  params: [
    ["Parameters", "For this firing only. If empty, the job's own are used."],
    ["参数", "仅对本次触发生效；留空则使用任务自身的参数。"],
  ],
  due: [
    ["Due", "What {{due}} stands for, in the job's zone. Now, if empty."],
    ["计划时间", "即 {{due}} 的取值，按任务时区；留空为当前时间。"],
  ],
  executor: [
    ["Executor", "Run it on this one, whatever the route."],
    ["执行器", "忽略路由策略，指定在该执行器上运行。"],
  ],
});

export const pauseLabels = catalog({
  at: [
    ["Takes effect at", "Now, if empty."],
    ["生效时间", "留空则立即生效。"],
  ],
  reason: [["Reason"], ["原因"]],
});

export const backfillLabels = catalog({
  from: [["From"], ["开始时间"]],
  to: [["To"], ["结束时间"]],
  force: [["Also run those that succeeded"], ["已成功的时刻也重新运行"]],
  dry_run: [["Only count"], ["仅统计"]],
});
