import { catalog } from "../core/language";

export const text = catalog({
  channels: ["Channels", "告警渠道"],
  newChannel: ["New channel", "新建渠道"],
  noChannels: ["No channels yet", "还没有告警渠道"],
  noChannelsHint: [
    "An admin adds one for email, a chat group or a webhook. Then name it in an app or a job.",
    "管理员可添加邮件、群机器人或 Webhook 渠道，再在应用或任务中选用。",
  ],
  type: ["Type", "类型"],
  test: ["Send a test", "发送测试"],
  delivered: ["The test message was delivered", "测试消息已送达"],
  notDelivered: [(why: string) => `Not delivered: ${why}`, (why: string) => `发送失败：${why}`],

  calendars: ["Calendars", "日历"],
  newCalendar: ["New calendar", "新建日历"],
  noCalendars: ["No calendars yet", "还没有日历"],
  noCalendarsHint: [
    "An admin adds one with working days and holidays. Jobs that name it skip its closed days.",
    "管理员可添加包含工作日和节假日的日历，选用它的任务会跳过休息日。",
  ],
  everyDay: ["Every day", "每天"],

  users: ["Users", "用户"],
  newUser: ["New user", "新建用户"],
  roles: ["Roles", "角色"],
  role: ["Role", "角色"],
  created: ["Created", "创建时间"],
  addRole: ["Add a role", "添加角色"],
  chooseApp: ["Choose an app", "请选择应用"],
  noRoles: ["No role", "无角色"],
  noRolesHint: ["With no role, no app can be seen.", "没有角色时，看不到任何应用。"],
  removedApp: [(app: string) => `${app} (removed)`, (app: string) => `${app}（已删除）`],
  lastAdmin: [
    "This is the only admin of all apps. Make another user one first.",
    "这是唯一拥有全部应用管理员角色的用户，请先把该角色授予其他用户。",
  ],
  passwordOf: [(name: string) => `Password of ${name}`, (name: string) => `${name} 的密码`],
  shownOnce: ["Copy it now: it is not shown again.", "请立即复制，之后不会再显示。"],
  keepPassword: ["Unchanged, if empty", "留空则不修改"],
  signsInBy: ["Signs in by", "登录方式"],
  fromGroups: ["Those of their groups, when they sign in", "登录时由其所在的用户组决定"],
  checkedAt: [(time: string) => `Confirmed at ${time}`, (time: string) => `确认于 ${time}`],

  groups: ["Groups", "用户组"],
  newGroup: ["New group", "新建用户组"],
  groupNameHint: ["As the provider or directory spells it", "与身份提供方或目录中的写法一致"],
  noGroups: ["No group has a role yet", "还没有为用户组授予角色"],
  noGroupsHint: [
    "People who sign in by OpenID Connect or LDAP get the roles of their groups.",
    "通过 OpenID Connect 或 LDAP 登录的用户，其角色来自所在的用户组。",
  ],

  tokenKind: ["Kind of token", "令牌类型"],
  withRoles: ["With roles", "按角色授权"],
  triggerOnly: ["Trigger only", "仅可触发"],
  triggers: [(job: string) => `Trigger · ${job}`, (job: string) => `触发 · ${job}`],
  tokens: ["API tokens", "API 令牌"],
  newToken: ["New token", "新建令牌"],
  noTokens: ["No API tokens yet", "还没有 API 令牌"],
  noTokensHint: [
    "Make one for each script or CI pipeline.",
    "建议为每个脚本或 CI 流水线单独创建一个。",
  ],
  expires: ["Expires", "过期时间"],
  expiresHint: [
    (zone: string) => `A time in ${zone}, or +90d. Never, if empty.`,
    (zone: string) => `具体时间（${zone}）或 +90d；留空则永不过期`,
  ],
  expired: ["Expired", "已过期"],
  by: ["By", "操作人"],

  audit: ["Audit trail", "审计日志"],
  noAudit: ["Nothing has been recorded yet", "还没有审计记录"],
  time: ["Time", "时间"],
  action: ["Action", "操作"],
  subject: ["Subject", "对象"],
  changes: ["Details", "详情"],

  cluster: ["Cluster", "集群"],
  store: ["Store", "存储"],
  partitions: ["Partitions", "分区"],
  unowned: ["Without an owner", "无主分区"],
  nodes: ["Nodes", "节点"],
  live: ["Live", "在线"],
  stopping: ["Stopping", "停止中"],
  behind: ["Behind", "版本落后"],
  format: ["Store format", "存储格式"],
  gone: ["Gone", "已离线"],
  address: ["Address", "地址"],
  version: ["Version", "版本"],
  skew: ["Clock skew", "时钟偏差"],
  started: ["Started", "启动时间"],
  seen: ["Last seen", "最近心跳"],
  backup: ["Download a backup", "下载备份"],
  single: [
    "A store in SQLite has one node. For a cluster, use PostgreSQL or MySQL.",
    "SQLite 存储只支持单节点；如需集群，请使用 PostgreSQL 或 MySQL。",
  ],
});

export const auditWords = catalog({
  create: ["Created", "创建"],
  update: ["Changed", "修改"],
  remove: ["Removed", "删除"],
  rollback: ["Rolled back", "回滚"],
  pause: ["Paused", "暂停"],
  resume: ["Resumed", "恢复"],
  trigger: ["Triggered", "触发"],
  backfill: ["Backfilled", "补跑"],
  "cancel-backfill": ["Cancelled backfill", "取消补跑"],
  kill: ["Killed", "终止"],
  retry: ["Retried", "重试"],
  drain: ["Drained", "排空"],
  test: ["Tested", "测试"],
  backup: ["Backed up", "备份"],
  "sign-in": ["Signed in", "登录"],
  "set-password": ["Set password", "修改密码"],
  "show-token": ["Showed token", "查看令牌"],
  "rotate-token": ["Rotated token", "轮换令牌"],
  app: ["app", "应用"],
  job: ["job", "任务"],
  workflow: ["workflow", "工作流"],
  channel: ["channel", "告警渠道"],
  calendar: ["calendar", "日历"],
  user: ["user", "用户"],
  token: ["token", "令牌"],
  executor: ["executor", "执行器"],
  store: ["store", "存储"],
  cancel: ["Cancelled", "取消触发"],
  skip: ["Skipped a step", "跳过步骤"],
  acknowledge: ["Acknowledged", "确认告警"],
  unacknowledge: ["Reopened the alert", "撤销确认"],
  silence: ["Silenced", "静默告警"],
  unsilence: ["Ended the silence", "解除静默"],
  login: ["Made a personal token", "创建个人令牌"],
  logout: ["Revoked a personal token", "吊销个人令牌"],
  "sign-out": ["Signed out", "登出"],
  secret: ["secret", "密钥"],
  group: ["group", "用户组"],
});

export const channelLabels = catalog({
  name: [["Name"], ["名称"]],
  type: [["Type"], ["类型"]],
  description: [["Description"], ["描述"]],
  url: [["URL"], ["Webhook 地址"]],
  secret: [["Signing secret"], ["加签密钥"]],
  keyword: [
    ["Keyword", "If the robot asks for one"],
    ["关键词", "机器人设置了关键词时填写"],
  ],
  body: [
    ["Body template", "Belfry's JSON, if empty"],
    ["请求体模板", "留空则发送默认的 JSON"],
  ],
  headers: [["Headers"], ["请求头"]],
  to: [
    ["To", "Separated by commas"],
    ["收件人", "用逗号分隔"],
  ],
  from: [["From"], ["发件人"]],
  host: [["SMTP host"], ["SMTP 服务器"]],
  port: [["Port"], ["端口"]],
  tls: [["TLS"], ["TLS"]],
  username: [["User"], ["用户名"]],
  password: [["Password"], ["密码"]],
  secret_keys: [
    ["Further secrets", "Values to mask whatever their key, such as headers.X-Tenant"],
    ["其他密文", "无论键名都隐藏的值，如 headers.X-Tenant"],
  ],
});

export const calendarLabels = catalog({
  name: [["Name"], ["名称"]],
  description: [["Description"], ["描述"]],
  weekdays: [["Open days"], ["工作日"]],
  exclude: [
    ["Holidays", "Dates such as 2027-10-01, with commas or one a line"],
    ["节假日", "如 2027-10-01，用逗号分隔或每行一个"],
  ],
  include: [
    ["Extra open days", "Open whatever their weekday"],
    ["调休上班日", "无论星期几都算工作日"],
  ],
});

export const userLabels = catalog({
  roles: [["Roles"], ["角色"]],
  password: [
    ["Password", "A random one, if empty"],
    ["密码", "留空则随机生成"],
  ],
});

export const tokenLabels = catalog({
  name: [["Name"], ["名称"]],
  roles: [["Roles"], ["角色"]],
  expires: [["Expires"], ["过期时间"]],
  jobs: [
    ["Jobs", "As app/name, with commas or one a line. It may only trigger and cancel these."],
    ["任务", "写作 应用/名称，用逗号分隔或每行一个。该令牌只能触发和取消这些任务。"],
  ],
});

export const groupLabels = catalog({
  roles: [["Roles"], ["角色"]],
});

export const providers = catalog({
  local: ["Password", "本地密码"],
  ldap: ["LDAP", "LDAP"],
  oidc: ["OpenID Connect", "OpenID Connect"],
});
