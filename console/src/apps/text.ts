import { catalog } from "../core/language";

export const text = catalog({
  newApp: ["New app", "新建应用"],
  noApps: ["No apps yet", "还没有应用"],
  noAppsHint: [
    "An app is a group of executors with a token. It owns jobs.",
    "应用是一组共用令牌的执行器，任务都归属于某个应用。",
  ],
  title: ["Title", "标题"],
  failing: ["In trouble", "异常"],
  paused: ["Paused", "已暂停"],
  none: ["None", "无"],
  online: [(n: number) => `${n} connected`, (n: number) => `${n} 个在线`],
  connect: ["Connect", "接入"],
  settings: ["Settings", "设置"],
  noExecutors: ["No executor is connected", "没有在线的执行器"],
  noExecutorsHint: ["Its jobs cannot run until one is.", "接入执行器后，该应用的任务才能运行。"],
  health: ["Health", "健康状态"],
  healthy: ["Healthy", "正常"],
  unreachable: ["Unreachable", "无法连接"],
  draining: ["Draining", "排空中"],
  drained: ["Drained", "已排空"],
  oldToken: ["Old token", "仍用旧令牌"],
  dialect: ["Dialect", "类型"],
  source: ["Source", "来源"],
  load: ["Load", "负载"],
  seen: ["Last seen", "最近心跳"],
  offers: ["Labels and handlers", "标签与处理器"],
  drain: ["Drain", "排空"],
  drainTitle: [(name: string) => `Drain ${name}?`, (name: string) => `排空 ${name}？`],
  drainHint: [
    "It finishes its open runs, and gets no new ones until it is resumed.",
    "它会完成正在进行的运行，但在恢复之前不再接收新的运行。",
  ],
  resume: ["Resume", "恢复"],
  stale: [
    (why: string) => `The discovered executors may be out of date: ${why}`,
    (why: string) => `服务发现的执行器列表可能已过时：${why}`,
  ],
  token: ["Token", "令牌"],
  showToken: ["Show token", "显示令牌"],
  tokenHidden: [
    "Executors prove that they belong to this app with its token. An admin can show it.",
    "执行器凭令牌证明自己属于该应用，管理员可以查看令牌。",
  ],
  tokenShared: ["Its executors use the node's shared token.", "该应用的执行器使用节点的共享令牌。"],
  tokenNone: ["Its executors need no token.", "该应用的执行器无需令牌。"],
  oldTokenUntil: ["The old token works until", "旧令牌有效期至"],
  rotate: ["Rotate", "轮换"],
  rotateTitle: ["Rotate the token", "轮换令牌"],
  snippet: ["Connect an executor", "接入执行器"],
  aboutSdk: [
    "With a clone of Belfry in ~/belfry, this program runs the jobs whose handler is “hello”. It needs no open port.",
    "将 Belfry 克隆到 ~/belfry 后，下面的程序即可运行处理器为“hello”的任务，无需开放端口。",
  ],
  aboutC: [
    "With libbelfry-dev installed, this program runs the jobs whose handler is “hello”. It needs no open port.",
    "安装 libbelfry-dev 后，下面的程序即可运行处理器为“hello”的任务，无需开放端口。",
  ],
  aboutAgent: [
    "The agent runs scripts and commands. It needs no open port.",
    "agent 用于运行脚本和命令，无需开放端口。",
  ],
  aboutStock: [
    "An existing XXL-JOB executor works unmodified. The node must be able to reach its port.",
    "现有的 XXL-JOB 执行器无需改动即可接入，但节点必须能访问它的端口。",
  ],
  stockLanguage: ["Its language", "执行器语言"],
  terminal: ["Terminal", "终端"],
  local: [
    "This app is the node's own agent, started by --agent. Nothing else can join it.",
    "该应用是节点通过 --agent 启动的内置 agent，不接受其他执行器接入。",
  ],
  discovery: ["Discovery", "服务发现"],
  rare: ["Addresses and behaviour", "固定地址与行为"],
  rotateAnyway: ["Rotate anyway", "仍然轮换"],
  cutOff: [
    (names: string) => `These executors use a token that will stop working at once: ${names}`,
    (names: string) => `以下执行器使用的令牌将立即失效：${names}`,
  ],
  abilities: ["Abilities", "能力"],
  secrets: ["Secrets", "密钥"],
  newSecret: ["New secret", "新建密钥"],
  replace: ["Replace", "替换"],
  replaceTitle: [(name: string) => `Replace ${name}`, (name: string) => `替换 ${name}`],
  replaceHint: [
    "The new value counts from the next start of a run, retries included.",
    "新的值从下一次启动运行（包括重试）起生效。",
  ],
  noSecrets: ["No secrets yet", "还没有密钥"],
  secretsHint: [
    "A job of this app names one as {{secret.NAME}} in its parameters, environment, properties or HTTP call. Nobody can read a value back.",
    "本应用的任务可在参数、环境变量、属性或 HTTP 请求中用 {{secret.名称}} 引用。任何人都无法读回密钥的值。",
  ],
  usedBy: ["Used by", "被引用于"],
  unused: ["No job", "未被引用"],
  andMore: ["and more", "以及更多"],
  lastSet: ["Last set", "上次设置"],
  setBy: ["By", "设置人"],
});

export const sources = catalog({
  registered: ["Registered", "自动注册"],
  fixed: ["Fixed address", "固定地址"],
  discovered: ["Discovered", "服务发现"],
});

export const rotateLabels = catalog({
  grace: [
    ["Grace", "How long the old token still works"],
    ["过渡期", "旧令牌继续有效的时长"],
  ],
  token: [
    ["New token", "A random one, if empty"],
    ["新令牌", "留空则随机生成"],
  ],
  dry_run: [["Only check"], ["仅检查"]],
});

export const appLabels = catalog({
  name: [
    ["Name", "What its executors register as"],
    ["名称", "执行器注册时使用的 AppName"],
  ],
  id: [["Id"], ["ID"]],
  title: [["Title"], ["标题"]],
  auth: [["Authentication"], ["认证方式"]],
  token: [["Token"], ["令牌"]],
  alert: [
    ["Alert channels", "For jobs that name none"],
    ["告警渠道", "任务未指定渠道时使用"],
  ],
  addresses: [
    ["Fixed addresses", "Beside those that register; one a line"],
    ["固定地址", "自动注册之外的执行器，每行一个"],
  ],
  expect_executors: [
    ["Expected executors", "A broadcast fails for each that is absent"],
    ["预期的执行器", "广播时，每缺席一个就记一次失败"],
  ],
  exclusive: [
    ["One run at a time of each", "XXL-JOB’s Go executors need “handler”"],
    ["串行粒度", "XXL-JOB 的 Go 执行器需要选“按处理器”"],
  ],
  lost_after: [
    ["Lost after", "The wait for a missing result"],
    ["丢失判定时间", "等待迟到结果的时长"],
  ],
  "discovery.nacos.url": [["Nacos URL"], ["Nacos 地址"]],
  "discovery.nacos.service": [["Service"], ["服务名"]],
  "discovery.nacos.port": [["Executor port"], ["执行器端口"]],
  "discovery.nacos.namespace": [["Namespace"], ["命名空间"]],
  "discovery.nacos.group": [["Group"], ["分组"]],
  "discovery.nacos.clusters": [["Clusters"], ["集群"]],
  "discovery.nacos.username": [["User"], ["用户名"]],
  "discovery.nacos.password": [["Password"], ["密码"]],
  "discovery.consul.url": [["Consul URL"], ["Consul 地址"]],
  "discovery.consul.service": [["Service"], ["服务名"]],
  "discovery.consul.port": [["Executor port"], ["执行器端口"]],
  "discovery.consul.datacenter": [["Datacenter"], ["数据中心"]],
  "discovery.consul.tags": [["Tags"], ["标签"]],
  "discovery.consul.token": [["Token"], ["令牌"]],
  "discovery.zookeeper.hosts": [
    ["ZooKeeper hosts", "Such as zk1:2181,zk2:2181"],
    ["ZooKeeper 地址", "如 zk1:2181,zk2:2181"],
  ],
  "discovery.zookeeper.service": [["Service"], ["服务名"]],
  "discovery.zookeeper.port": [["Executor port"], ["执行器端口"]],
  "discovery.zookeeper.root": [["Root path"], ["根路径"]],
  "discovery.zookeeper.digest": [
    ["Digest", "USER:PASSWORD"],
    ["Digest 认证", "用户名:密码"],
  ],
  "discovery.kubernetes.service": [["Kubernetes service"], ["Kubernetes Service 名称"]],
  "discovery.kubernetes.namespace": [["Namespace"], ["命名空间"]],
  "discovery.kubernetes.port": [["Executor port"], ["执行器端口"]],
  "discovery.kubernetes.port_name": [
    ["Port name", "If the service has several"],
    ["端口名称", "Service 有多个端口时填写"],
  ],
  "discovery.kubernetes.url": [
    ["API server URL", "Empty for a node in a pod"],
    ["API Server 地址", "节点运行在 Pod 中时留空"],
  ],
  "discovery.kubernetes.token": [["Token"], ["令牌"]],
  "discovery.kubernetes.ca": [
    ["Certificates to trust", "As PEM text"],
    ["信任的证书", "PEM 文本"],
  ],
});

/** Those that tell executors apart. */
export const abilities = catalog({
  artifact: ["artifacts", "制品"],
  sandbox: ["sandbox", "沙箱"],
  image: ["images", "镜像"],
  "sandbox-only": ["only in a sandbox", "仅限沙箱"],
});

export const secretLabels = catalog({
  value: [
    ["Value", "It is never shown again"],
    ["值", "保存后不会再显示"],
  ],
});
