{{- if .Values.networkPolicy.enabled }}
{{- $own := .Values.networkPolicy }}
{{- $ours := include "frontdesk.labels" (list .) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "frontdesk.metadata" (list . "default") | nindent 2 }}
spec:
  podSelector: { matchLabels: {{ $ours }} }
  {{- if $own.restrictEgress }}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector: { matchLabels: {{ $ours }} }
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: {{ quote $own.dnsNamespace }} } }
      ports:
        {{- range list 53 5353 }}
        - { protocol: UDP, port: {{ . }} }
        - { protocol: TCP, port: {{ . }} }
        {{- end }}
    {{- range $own.extraEgress }}
    - {{ toJson . }}
    {{- end }}
  {{- else }}
  policyTypes: [Ingress]
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "frontdesk.metadata" (list . "services") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ $ours }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [api, worker, ingest] }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8080 }, { port: 9090 }]
      {{- with $own.clients }}
      from: {{ append . (dict "podSelector" (dict "matchLabels" (fromJson $ours))) | toJson }}
      {{- end }}
{{- range $store, $port := dict "ollama" 11434 "qdrant" 6333 "postgres" 5432 }}
{{- if (index $.Values $store).enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "frontdesk.metadata" (list $ $store) | nindent 2 }}
spec:
  podSelector: { matchLabels: {{ include "frontdesk.labels" (list $ $store) }} }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: {{ $port }} }]
      from:
        - podSelector:
            matchLabels: {{ $ours }}
            matchExpressions:
              - { key: app.kubernetes.io/component, operator: In, values: [api, worker, ingest, backup] }
    {{- if eq $store "qdrant" }}
    - ports: [{ port: 6335 }]
      from:
        - podSelector: { matchLabels: {{ include "frontdesk.labels" (list $ $store) }} }
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
