# Who may do what, by the groups of an OpenID provider or an LDAP directory. See docs/sign-in.md.
apps:
  - name: billing
groups:
  - {name: platform, roles: {"*": admin}}
  - {name: on-call, roles: {"*": operator}}
  - {name: billing-team, roles: {"*": viewer, billing: editor}}
