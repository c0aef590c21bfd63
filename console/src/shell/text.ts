import { catalog } from "../core/language";

export const text = catalog({
  signIn: ["Sign in", "登录"],
  signInTitle: ["Sign in to Belfry", "登录 Belfry"],
  signOut: ["Sign out", "退出登录"],
  user: ["User", "用户名"],
  password: ["Password", "密码"],
  wrongPassword: ["The name or the password is wrong.", "用户名或密码不正确。"],
  firstPassword: [
    "On a new node, the password of “admin” is in the file admin-password in its data folder.",
    "admin 的初始密码在节点数据目录的 admin-password 文件中。",
  ],
  changePassword: ["Change password", "修改密码"],
  passwordChanged: ["Password changed", "密码已修改"],
  otherLanguage: ["中文", "English"],
  switchTheme: ["Switch between light and dark", "切换浅色/深色主题"],
  menu: ["Menu", "菜单"],
  skip: ["Skip to the content", "跳到正文"],
  administration: ["Administration", "系统管理"],
  unreachable: [
    "The node cannot be reached. What you see may be out of date. Trying again…",
    "无法连接节点，页面内容可能已过时。正在重试…",
  ],
  notFound: ["There is no such page", "页面不存在"],
  notAllowed: ["Your role does not allow this page", "你的角色无权访问此页面"],
  draftKept: [
    "Your session has ended. Sign in again as the same user, and your unsaved changes will be there.",
    "会话已结束。用同一账号重新登录后，未保存的修改仍会保留。",
  ],
  signInWith: [
    (method: string) => `Sign in with ${method}`,
    (method: string) => `通过 ${method} 登录`,
  ],
  orPassword: ["or with a password", "或使用密码"],
  directoryHint: [
    "Your name in the company's directory, or a local user's",
    "公司目录（LDAP）账号或本地用户名",
  ],
  otherTab: [
    "The sign-in opens in another tab. Come back to this one afterwards.",
    "登录将在新标签页中进行，完成后请回到本页。",
  ],
  account: ["Your account", "我的账号"],
  personalTokens: ["Personal tokens", "个人令牌"],
  noPersonalTokens: ["You have no personal token", "还没有个人令牌"],
  personalTokensHint: [
    "This command makes one for the CLI. It can do what you can, and ends with your account.",
    "用下面的命令为 CLI 创建个人令牌。它的权限与你相同，账号删除后即失效。",
  ],
  usedOn: ["Where it is used", "使用位置"],
  revoke: ["Revoke", "吊销"],
  revokeTitle: [(name: string) => `Revoke ${name}?`, (name: string) => `吊销 ${name}？`],
  revokeHint: ["Whatever uses it must log in again.", "使用该令牌的终端需要重新登录。"],
});

export const passwordLabels = catalog({
  old_password: [["Present password"], ["当前密码"]],
  password: [
    ["New password", "At least 8 characters. Your other sessions will end."],
    ["新密码", "至少 8 个字符。修改后，你的其他会话将被登出。"],
  ],
});
