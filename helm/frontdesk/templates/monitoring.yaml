{{- if .Values.monitoring.enabled }}
{{- $name := include "frontdesk.name" . }}
{{- $labels := merge (include "frontdesk.labels" (list .) | fromJson) .Values.monitoring.labels }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{ toJson $metadata }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{ include "frontdesk.labels" (list .) }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [api, worker, ingest] }
  endpoints:
    - { port: metrics, path: /metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  frontdesk.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
