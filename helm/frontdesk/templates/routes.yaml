{{- /* Everything but the probes and /metrics, under the public address's path. */}}
{{- $base := (.Values.env.FRONTDESK_PUBLIC_URL | default "" | urlParse).path | trimSuffix "/" }}
{{- $prefixes := list }}{{ range list "/v1" "/console" "/static" "/demo" }}{{ $prefixes = append $prefixes (print $base .) }}{{ end }}
{{- $files := list (print $base "/widget.js") (print $base "/openapi.json") }}
{{- $pages := compact (list $base (print $base "/")) }}
{{- $api := printf "%s-api" (include "frontdesk.name" .) }}
{{- if .Values.ingress.enabled }}
{{- $streaming := dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "660"
  "nginx.ingress.kubernetes.io/proxy-body-size" "26m" }}
{{- $backend := dict "service" (dict "name" $api "port" (dict "name" "main")) | toJson }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "frontdesk.metadata" (list . "api") | nindent 2 }}
  annotations: {{ mergeOverwrite $streaming .Values.ingress.annotations | toJson }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { secretName: {{ quote . }}, hosts: [{{ quote $.Values.host }}] }
  {{- end }}
  rules:
    - host: {{ quote .Values.host }}
      http:
        paths:
          {{- range $pages }}
          - { path: {{ . }}, pathType: Exact, backend: {{ $backend }} }
          {{- end }}
          {{- /* ingress-nginx refuses a dot in the other types of path. */}}
          {{- range $files }}
          - { path: {{ . }}, pathType: ImplementationSpecific, backend: {{ $backend }} }
          {{- end }}
          {{- range $prefixes }}
          - { path: {{ . }}, pathType: Prefix, backend: {{ $backend }} }
          {{- end }}
{{- end }}
{{- with .Values.gateway.parentRefs }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "frontdesk.metadata" (list $ "api") | nindent 2 }}
spec:
  parentRefs: {{ toJson . }}
  hostnames: [{{ quote $.Values.host }}]
  rules:
    - matches:
        {{- range concat $pages $files }}
        - path: { type: Exact, value: {{ . }} }
        {{- end }}
        {{- range $prefixes }}
        - path: { type: PathPrefix, value: {{ . }} }
        {{- end }}
      timeouts: { request: 0s } # No limit, so that a slow reply is not cut off.
      backendRefs:
        - { name: {{ $api }}, port: 8080 }
{{- end }}
