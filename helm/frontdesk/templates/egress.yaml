{{- /* What the agent itself may reach when egress is restricted. A policy knows addresses, and no host names. */}}
{{- $own := .Values.networkPolicy }}
{{- $rules := list }}
{{- with $own.mail }}
  {{- $ports := list }}
  {{- range list 25 143 443 465 587 993 }}{{ $ports = append $ports (dict "port" .) }}{{ end }}
  {{- $rules = append $rules (dict "to" . "ports" $ports) }}
{{- end }}
{{- /* No ports: behind a Service, a pod's port is not the one in the URL. */}}
{{- with $own.companyApi }}{{ $rules = append $rules (dict "to" .) }}{{ end }}
{{- range regexFindAll `(?m)^\s*url\s*=\s*["']https?://(\d+\.){3}\d+(:\d+)?/` .Values.profile -1 }}
  {{- $address := regexFind `(\d+\.){3}\d+(:\d+)?` . | splitList ":" }}
  {{- $port := rest $address | first | default (contains "https:" . | ternary 443 80) | int }}
  {{- $peer := dict "ipBlock" (dict "cidr" (printf "%s/32" (first $address))) }}
  {{- $rules = append $rules (dict "to" (list $peer) "ports" (list (dict "port" $port))) }}
{{- end }}
{{- if and $own.enabled $own.restrictEgress $rules }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "frontdesk.metadata" (list . "agent") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ include "frontdesk.labels" (list .) }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [api, worker] }
  policyTypes: [Egress]
  egress: {{ uniq $rules | toJson }}
{{- end }}
