apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "frontdesk.metadata" (list . "profile") | nindent 2 }}
data:
  profile.toml: {{ toJson .Values.profile }}
{{- range $component := list "api" "worker" "ingest" }}
{{- $own := index $.Values $component }}
{{- $autoscales := gt (int $own.maxReplicas) (int $own.replicas) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "frontdesk.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- if not $autoscales }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector: { matchLabels: {{ include "frontdesk.labels" (list $ $component) }} }
  template:
    metadata:
      labels: {{ include "frontdesk.labels" (list $ $component) }}
      annotations: { checksum/profile: {{ sha256sum $.Values.profile | quote }} }
    spec:
      {{- include "frontdesk.pod" (list $ $component 10001) | nindent 6 }}
      terminationGracePeriodSeconds: 40
      containers:
        - name: {{ $component }}
          command: [frontdesk, serve, {{ $component }}, --host, 0.0.0.0, --port, "8080"]
          {{- include "frontdesk.container" $ | nindent 10 }}
          resources: {{ toJson $own.resources }}
          ports:
            - { name: main, containerPort: 8080 }
            - { name: metrics, containerPort: 9090 }
          startupProbe: { httpGet: { path: /healthz, port: main }, periodSeconds: 3, failureThreshold: 200 }
          livenessProbe: { httpGet: { path: /healthz, port: main }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: main }, timeoutSeconds: 5, periodSeconds: 5 }
          {{- /* Proxies take a moment to learn that a pod is leaving. */}}
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
      {{- include "frontdesk.volumes" $ | nindent 6 }}
---
{{ include "frontdesk.service" (list $ $component 8080) }}
    - { name: metrics, port: 9090 }
---
{{ include "frontdesk.budget" (list $ $component) }}
{{- if $autoscales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "frontdesk.metadata" (list $ $component) | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "frontdesk.name" $ }}-{{ $component }} }
  minReplicas: {{ max 1 $own.replicas }}
  maxReplicas: {{ $own.maxReplicas }}
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }
{{- end }}
{{- end }}
