{{- $name := include "belfry.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "belfry.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "belfry.nodeLabels" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
---
# Every node, ready or not: for Prometheus, and for agents while the store is away
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-nodes
  labels: {{- include "belfry.nodeLabels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "belfry.nodeLabels" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
