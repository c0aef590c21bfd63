{{- $release := include "belfry.name" . }}
{{- $scheme := include "belfry.scheme" . }}
{{- /* While no node is ready, an agent that still hears one can let more of its runs go on. */}}
{{- $servers := list (printf "%s://%s:%v" $scheme $release .Values.service.port) (printf "%s://%s-nodes:8080" $scheme $release) }}

{{- range $app, $agent := .Values.agents }}
{{- $settings := $agent.settings | default dict }}
{{- include "belfry.checkSettings" (dict "settings" $settings "place" (printf "agents.%s.settings" $app) "fixed" (list "name" "data" "grace")) }}
{{- $grace := dig "graceSeconds" 30 $agent | int }}
{{- $config := merge (deepCopy $settings) (dict "app" $app "server" $servers "grace" (printf "%ds" $grace)) }}
{{- $name := include "belfry.agentName" (list $ $app) }}
{{- $labels := printf "%s\napp.kubernetes.io/component: %s" (include "belfry.labels" $) (trimPrefix (print $release "-") $name) }}
{{- $part := dict "top" $ "pod" ($agent.pod | default dict) "name" $name "labels" $labels "config" $config
                  "secrets" (dict "BELFRY_APP_TOKEN" $agent.token) "claimed" $agent.volume "sandbox" $agent.sandbox
                  "replicas" (dig "replicas" 1 $agent) }}
---
{{ include "belfry.configMap" $part }}
---
# An agent is named after its pod. A StatefulSet keeps that name, and gives it to one pod at a time.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ $part.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  minReadySeconds: 5 # An agent has no port to probe. One with a wrong setting exits before this.
  {{- with $agent.volume }}{{ include "belfry.claim" . | nindent 2 }}{{ end }}
  template:
    metadata: {{- include "belfry.podMetadata" $part | nindent 6 }}
    spec:
      {{- include "belfry.podSpec" $part | nindent 6 }}
      {{- with $agent.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: {{ not (empty $agent.serviceAccountName) }}
      terminationGracePeriodSeconds: {{ add $grace 30 }}
      containers:
        - name: agent
          image: {{ $agent.image | default (include "belfry.image" $) | quote }}
          args: [agent]
          {{- include "belfry.container" $part | nindent 10 }}
---
{{ include "belfry.budget" $part }}
{{- end }}
