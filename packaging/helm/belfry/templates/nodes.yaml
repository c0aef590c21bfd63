{{- $store := .Values.store }}
{{- if and (not $store) (gt (int .Values.replicas) 1) }}
{{- fail "replicas: several nodes need a database in `store`, or each would run jobs of its own" }}
{{- end }}
{{- if regexMatch "^[a-z]+://[^/@]*:[^/@]*@|[?&]password=" $store }}
{{- fail "store: leave the password out of the URL, and refer to it in secrets.BELFRY_STORE_PASSWORD" }}
{{- end }}
{{- if and $store (not .Values.secrets.BELFRY_ADMIN_PASSWORD) }}
{{- fail "secrets.BELFRY_ADMIN_PASSWORD: nodes on a database keep no files, so a random password would be lost" }}
{{- end }}
{{- include "belfry.checkSettings" (dict "settings" .Values.settings "place" "settings" "fixed" (list "listen" "data" "store")) }}

{{- $config := deepCopy .Values.settings }}
{{- with $store }}{{ $_ := set $config "store" . }}{{ end }}
{{- if and .Values.ingress.host (not $config.url) }}
{{- $_ := set $config "url" (printf "%s://%s" (empty .Values.ingress.tlsSecret | ternary "http" "https") .Values.ingress.host) }}
{{- end }}
{{- $name := include "belfry.name" . }}
{{- $scheme := include "belfry.scheme" . | upper }}
{{- $part := dict "top" . "pod" .Values.pod "name" $name "labels" (include "belfry.nodeLabels" .) "config" $config
                  "secrets" .Values.secrets "claimed" (not $store) "replicas" .Values.replicas }}
{{ include "belfry.configMap" $part }}
---
apiVersion: apps/v1
kind: {{ if $store }}Deployment{{ else }}StatefulSet{{ end }}
metadata:
  name: {{ $name }}
  labels: {{- $part.labels | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- $part.labels | nindent 6 }}
  {{- if $store }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- else }}
  serviceName: {{ $name }}-nodes
  podManagementPolicy: Parallel # Or a pod that never got ready would hold up the upgrade that mends it.
  {{- include "belfry.claim" .Values.volume | nindent 2 }}
  {{- end }}
  template:
    metadata: {{- include "belfry.podMetadata" $part | nindent 6 }}
    spec:
      {{- include "belfry.podSpec" $part | nindent 6 }}
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ not (empty .Values.discovery.namespaces) }}
      terminationGracePeriodSeconds: 90
      containers:
        - name: node
          image: {{ include "belfry.image" . | quote }}
          args: [serve]
          {{- include "belfry.container" $part | nindent 10 }}
          ports:
            - {name: http, containerPort: 8080}
          # A new release may migrate the store first.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 300
          # Not /readyz, since a restart does not help a node that waits for its store.
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
          {{- if $store }}
          # The Service goes on sending requests for a moment after the pod is told to stop.
          lifecycle:
            preStop: {exec: {command: [sleep, "5"]}}
          {{- end }}
---
{{ include "belfry.budget" $part }}
