{{/* What nodes and agents share. Each takes a dict of `top`, `pod`, `name`, `labels` and `config`. */}}

{{/* Refuses the settings that are secrets, and the `fixed` ones. Also takes `settings` and `place`. */}}
{{- define "belfry.checkSettings" -}}
{{- range $key := keys .settings | sortAlpha -}}
{{- if regexMatch "(^|_)(password|token|secret|store_key|store_old_key)$" $key -}}
{{- fail (printf "%s.%s: a ConfigMap is no place for a secret; refer to a Secret" $.place $key) -}}
{{- else if has $key $.fixed -}}
{{- fail (printf "%s.%s: the chart sets this; see its values" $.place $key) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "belfry.configMap" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .name }}
  labels: {{- .labels | nindent 4 }}
data:
  belfry.yaml: {{ toYaml .config | quote }}
{{- end -}}

{{- define "belfry.podMetadata" -}}
labels: {{- merge (fromYaml .labels) (.pod.labels | default dict) | toYaml | nindent 2 }}
annotations:
  checksum/settings: {{ toYaml .config | sha256sum | quote }}
  {{- with .pod.annotations }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}

{{/* Also takes `claimed`, whether the volume `data` comes from a claim, and `sandbox`. */}}
{{- define "belfry.podSpec" -}}
{{- if .sandbox -}}
hostUsers: false # Kubernetes shows all of /proc only in a user namespace.
{{ end -}}
enableServiceLinks: false # A Service whose name begins with belfry would set BELFRY_* variables.
shareProcessNamespace: true # The pod's first process then reaps what jobs leave behind.
securityContext:
  runAsNonRoot: true
  runAsUser: 999
  runAsGroup: 999
  fsGroup: 999
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with .top.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with pick .pod "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{ toYaml . }}
{{- end }}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- .labels | nindent 8 }}
volumes:
  - {name: settings, configMap: {name: {{ .name }}}}
  - {name: tmp, emptyDir: {}}
  {{- if not .claimed }}
  - {name: data, emptyDir: {}}
  {{- end }}
  {{- with .pod.volumes }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}

{{/* Also takes `secrets`, a reference for each variable, and `sandbox`. */}}
{{- define "belfry.container" -}}
{{- $confined := dict "readOnlyRootFilesystem" true "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) -}}
{{- if .sandbox -}}
{{- /* The default profiles forbid namespaces and mounts, and a masked /proc forbids a new one. */ -}}
{{- $free := dict "type" "Unconfined" -}}
{{- $confined = merge $confined (dict "procMount" "Unmasked" "seccompProfile" $free "appArmorProfile" $free) -}}
{{- end -}}
imagePullPolicy: {{ .top.Values.image.pullPolicy }}
securityContext: {{ .pod.securityContext | default $confined | toJson }}
resources: {{ .pod.resources | default dict | toJson }}
terminationMessagePolicy: FallbackToLogsOnError
env:
  - {name: BELFRY_CONFIG, value: /etc/belfry/belfry.yaml}
  # Others may enter the top of a volume, so Belfry makes a private folder below it.
  - {name: BELFRY_DATA, value: /var/lib/belfry/data}
  {{- range $variable, $reference := .secrets }}
  - {name: {{ $variable }}, valueFrom: {secretKeyRef: {{ toJson $reference }}}}
  {{- end }}
  {{- with .pod.env }}{{ toYaml . | nindent 2 }}{{ end }}
volumeMounts:
  - {name: settings, mountPath: /etc/belfry, readOnly: true}
  - {name: data, mountPath: /var/lib/belfry}
  - {name: tmp, mountPath: /tmp}
  {{- with .pod.volumeMounts }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}

{{/* Takes a `volume` of the values. */}}
{{- define "belfry.claim" -}}
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: {{ quote .size }}}}
      {{- with .storageClass }}
      storageClassName: {{ quote . }}
      {{- end }}
{{- end -}}

{{/* Also takes `replicas`. A budget for a single pod would either allow all or stop every drain. */}}
{{- define "belfry.budget" -}}
{{- if and .top.Values.disruptionBudget.enabled (gt (int .replicas) 1) -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .name }}
  labels: {{- .labels | nindent 4 }}
spec:
  maxUnavailable: {{ .top.Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- .labels | nindent 6 }}
{{- end -}}
{{- end -}}
