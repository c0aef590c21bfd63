{{/* Short enough for the longest suffix, and for the labels that a StatefulSet makes of its name */}}
{{- define "belfry.name" -}}
{{- $name := contains "belfry" .Release.Name | ternary .Release.Name (print .Release.Name "-belfry") -}}
{{- include "belfry.shortened" (list $name 32) -}}
{{- end -}}

{{/* (list TOP APP) */}}
{{- define "belfry.agentName" -}}
{{- include "belfry.shortened" (list (print (include "belfry.name" (first .)) "-agent-" (last .)) 52) -}}
{{- end -}}

{{/* (list TEXT LENGTH) as a DNS label. One that had to change ends in a hash, and so stays unique. */}}
{{- define "belfry.shortened" -}}
{{- $label := regexReplaceAll "[^a-z0-9]" (lower (first .)) "-" | trimAll "-" -}}
{{- if and (eq $label (first .)) (le (len $label) (last .)) -}}
{{- $label -}}
{{- else -}}
{{- trunc (sub (last .) 7 | int) $label }}-{{ sha256sum (first .) | trunc 6 -}}
{{- end -}}
{{- end -}}

{{- define "belfry.labels" -}}
app.kubernetes.io/name: belfry
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end -}}

{{- define "belfry.nodeLabels" -}}
{{ include "belfry.labels" . }}
app.kubernetes.io/component: node
{{- end -}}

{{- define "belfry.image" -}}
{{- $repository := required "image.repository: build the image, push it, and name it here" .Values.image.repository -}}
{{- $repository }}:{{ .Values.image.tag | default .Chart.AppVersion -}}
{{- end -}}

{{- define "belfry.scheme" -}}
{{- if .Values.settings.tls_cert }}https{{ else }}http{{ end -}}
{{- end -}}
