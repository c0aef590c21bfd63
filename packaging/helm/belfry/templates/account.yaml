{{- $name := include "belfry.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "belfry.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}

{{- /* Releases of one name in two namespaces may both watch a third. */}}
{{- $role := printf "%s.%s" $name .Release.Namespace }}
{{- range .Values.discovery.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ quote . }}
  labels: {{- include "belfry.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ quote . }}
  labels: {{- include "belfry.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
