{{- with .Values.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "belfry.name" $ }}
  labels: {{- merge (include "belfry.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name # The alert rules look for the job `belfry`.
  selector:
    matchLabels: {{- include "belfry.nodeLabels" $ | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      scheme: {{ include "belfry.scheme" $ }}
      interval: {{ quote .interval }}
      authorization:
        credentials: {{ toJson .token }}
      {{- with .tlsConfig }}
      tlsConfig: {{ toJson . }}
      {{- end }}
{{- end }}
{{- end }}
