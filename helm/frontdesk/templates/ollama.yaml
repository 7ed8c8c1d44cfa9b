{{- if .Values.ollama.enabled }}
{{- $own := .Values.ollama }}
{{- $image := include "frontdesk.image" (list . $own.image) }}
{{- if eq $own.gpu.vendor "amd" }}{{ $image = printf "%s-rocm" $image }}{{ end }}
{{- $env := dict "HOME" "/data" "OLLAMA_MODELS" "/data/models" "OLLAMA_NO_CLOUD" "1" "OLLAMA_CONTEXT_LENGTH" .Values.model.context }}
{{- /* Cached prompts would otherwise grow to 8 GiB, past the memory limit. */}}
{{- $_ := set $env "LLAMA_ARG_CACHE_RAM" "1024" }}
{{- /* The image would otherwise see GPUs that it did not request. */}}
{{- $blind := dict "NVIDIA_VISIBLE_DEVICES" "void" }}
{{- $resources := deepCopy $own.resources }}
{{- if ne $own.gpu.vendor "none" }}
{{- $resources = mergeOverwrite $resources (dict "limits" (dict (printf "%s.com/gpu" $own.gpu.vendor) $own.gpu.count)) }}
{{- end }}
# A StatefulSet stops a pod before it starts the next, so an upgrade needs no second GPU or volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "frontdesk.metadata" (list . "ollama") | nindent 2 }}
spec:
  serviceName: {{ include "frontdesk.name" . }}-ollama
  replicas: {{ $own.replicas }}
  podManagementPolicy: Parallel
  selector: { matchLabels: {{ include "frontdesk.labels" (list . "ollama") }} }
  template:
    metadata:
      labels: {{ include "frontdesk.labels" (list . "ollama") }}
    spec:
      {{- include "frontdesk.pod" (list . "ollama" 10001) | nindent 6 }}
      {{- with $own.gpu.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- if $own.pull }}
      initContainers:
        - name: pull
          image: {{ quote $image }}
          {{- include "frontdesk.restricted" . | nindent 10 }}
          command:
            - sh
            - -c
            - |
              ollama serve & trap "kill $!" EXIT
              until ollama list >/dev/null 2>&1; do kill -0 $! || exit 1; sleep 1; done
              ollama show "$MODEL" >/dev/null 2>&1 || ollama pull "$MODEL"
          env:
            {{- $pulling := dict "OLLAMA_HOST" "127.0.0.1:11434" "MODEL" (regexReplaceAll "^[^/]*/" .Values.model.name "") }}
            {{- include "frontdesk.variables" (mergeOverwrite $pulling $env $blind $own.env) | trim | nindent 12 }}
          resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 2Gi } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      {{- end }}
      containers:
        - name: ollama
          image: {{ quote $image }}
          {{- include "frontdesk.restricted" . | nindent 10 }}
          command: [ollama, serve]
          env:
            {{- $serving := mergeOverwrite (dict "OLLAMA_HOST" "0.0.0.0:11434") $env (ternary dict $blind (eq $own.gpu.vendor "nvidia")) }}
            {{- include "frontdesk.variables" (mergeOverwrite $serving $own.env) | trim | nindent 12 }}
          resources: {{ toJson $resources }}
          ports:
            - { name: main, containerPort: 11434 }
          readinessProbe: { httpGet: { path: /, port: main }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /, port: main }, timeoutSeconds: 10, failureThreshold: 12 }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
  {{- with $own.existingClaim }}
        - { name: data, persistentVolumeClaim: { claimName: {{ quote . }} } }
  {{- else }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        {{- include "frontdesk.claim" (list . $own.storage) | nindent 8 }}
  {{- end }}
---
{{ include "frontdesk.service" (list . "ollama" 11434) }}
---
{{ include "frontdesk.budget" (list . "ollama") }}
{{- end }}
