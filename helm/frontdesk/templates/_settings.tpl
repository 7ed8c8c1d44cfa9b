{{/* The image and the settings of a container that runs `frontdesk`. */}}
{{- define "frontdesk.container" -}}
{{- $name := include "frontdesk.name" . -}}
{{- $set := dict "FRONTDESK_HOME" "/tmp/frontdesk" "FRONTDESK_METRICS_PORT" 9090 "FRONTDESK_MODEL" .Values.model.name "FRONTDESK_MODEL_CONTEXT" .Values.model.context -}}

{{- if .Values.ollama.enabled }}
  {{- if or .Values.model.apiBase (not (regexMatch "^ollama(_chat)?/" .Values.model.name)) }}
    {{- fail "For an outside model, or none, also pass --set ollama.enabled=false." }}
  {{- end }}
  {{- $_ := set $set "FRONTDESK_MODEL_API_BASE" (printf "http://%s-ollama:11434" $name) }}
  {{- /* Ollama starts a thread for each of the node's cores, whatever its limit. */}}
  {{- with dig "limits" "cpu" "" .Values.ollama.resources | toString }}
    {{- $cores := hasSuffix "m" . | ternary (divf (trimSuffix "m" .) 1000) (float64 .) }}
    {{- $_ := set $set "FRONTDESK_MODEL_THREADS" (max 1 (floor $cores)) }}
  {{- end }}
{{- else if .Values.model.apiBase }}
  {{- $_ := set $set "FRONTDESK_MODEL_API_BASE" .Values.model.apiBase }}
{{- else if hasPrefix "ollama" .Values.model.name }}
  {{- fail "With ollama.enabled=false, set model.apiBase to your Ollama, or model.name to another provider's model." }}
{{- end }}

{{- if .Values.qdrant.enabled }}
  {{- if .Values.qdrant.url }}{{ fail "For an outside Qdrant, also pass --set qdrant.enabled=false." }}{{ end }}
  {{- $_ := set $set "FRONTDESK_QDRANT_URL" (printf "http://%s-qdrant:6333" $name) }}
  {{- $_ := set $set "FRONTDESK_QDRANT_SHARDS" .Values.qdrant.replicas }}
  {{- $_ := set $set "FRONTDESK_QDRANT_REPLICAS" (min 2 .Values.qdrant.replicas) }}
{{- else }}
  {{- $_ := set $set "FRONTDESK_QDRANT_URL" (required "With qdrant.enabled=false, set qdrant.url." .Values.qdrant.url) }}
{{- end }}

{{- if .Values.postgres.enabled }}
  {{- $_ := set $set "FRONTDESK_DATABASE_URL" (printf "postgresql://frontdesk@%s-postgres:5432/frontdesk" $name) }}
{{- end }}

{{- if or .Values.ingress.enabled .Values.gateway.parentRefs }}
  {{- $scheme := or .Values.ingress.tlsSecret .Values.gateway.parentRefs | empty | ternary "http" "https" }}
  {{- $_ := set $set "FRONTDESK_PUBLIC_URL" (printf "%s://%s" $scheme (required "Set host, such as support.example.com." .Values.host)) }}
  {{- $_ := set $set "FRONTDESK_TRUSTED_PROXIES" (join "," .Values.trustedProxies) }}
{{- end }}
{{- if .Values.demo }}{{ $_ := set $set "FRONTDESK_DEMO" true }}{{ end }}
{{- if .Values.profile }}{{ $_ := set $set "FRONTDESK_PROFILE" "/etc/frontdesk/profile.toml" }}{{ end -}}

image: {{ include "frontdesk.image" (list . .Values.image) | quote }}
{{ include "frontdesk.restricted" . }}
envFrom:
  - secretRef: { name: {{ .Values.secrets.existingSecret | quote }} }
env:
  {{- /* Named, so that a missing key stops the pod and says which. */}}
  {{- $keys := list "FRONTDESK_API_KEY" "FRONTDESK_SIGNING_KEY" }}
  {{- range $keys | concat (ternary list (list "FRONTDESK_DATABASE_URL") .Values.postgres.enabled) }}
  {{- include "frontdesk.secret" (list $ . .) | nindent 2 }}
  {{- end }}
  {{- if .Values.postgres.enabled }}
  {{- include "frontdesk.secret" (list . "PGPASSWORD" "POSTGRES_PASSWORD") | nindent 2 }}
  {{- end }}
  {{- include "frontdesk.variables" (mergeOverwrite $set .Values.env) | trim | nindent 2 }}
volumeMounts:
  - { name: tmp, mountPath: /tmp }
  - { name: profile, mountPath: /etc/frontdesk, readOnly: true }
  {{- range .Values.volumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{- define "frontdesk.volumes" -}}
volumes:
  - { name: tmp, emptyDir: {} }
  - { name: profile, configMap: { name: {{ include "frontdesk.name" . }}-profile } }
  {{- range .Values.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
