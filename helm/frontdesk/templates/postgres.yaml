{{- if .Values.postgres.enabled }}
{{- $own := .Values.postgres }}
{{- $name := printf "%s-postgres" (include "frontdesk.name" .) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "frontdesk.metadata" (list . "postgres") | nindent 2 }}
data:
  role.sql: {{ .Files.Get "files/postgres-role.sql" | toJson }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "frontdesk.metadata" (list . "postgres") | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  podManagementPolicy: Parallel
  selector: { matchLabels: {{ include "frontdesk.labels" (list . "postgres") }} }
  template:
    metadata:
      labels: {{ include "frontdesk.labels" (list . "postgres") }}
    spec:
      {{- include "frontdesk.pod" (list . "postgres" 999) | nindent 6 }}
      containers:
        - name: postgres
          image: {{ include "frontdesk.image" (list . $own.image) | quote }}
          {{- include "frontdesk.restricted" . | nindent 10 }}
          {{- /* A terse error does not repeat the row that caused it. */}}
          args: [postgres, -c, max_connections=300, -c, log_error_verbosity=terse]
          env:
            {{- include "frontdesk.secret" (list . "POSTGRES_PASSWORD" "POSTGRES_PASSWORD") | nindent 12 }}
            - { name: PGDATA, value: /var/lib/postgresql/data/pgdata }
          resources: {{ toJson $own.resources }}
          ports:
            - { name: main, containerPort: 5432 }
          {{- /* Without -h, the temporary server of the first start would answer. */}}
          readinessProbe: { exec: { command: [pg_isready, -h, 127.0.0.1, -U, postgres] }, timeoutSeconds: 5 }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: role, mountPath: /docker-entrypoint-initdb.d, readOnly: true }
            - { name: run, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        - { name: role, configMap: { name: {{ $name }} } }
        - { name: run, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        {{- /* Parallel queries exhaust a container's own 64 MB. */}}
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        {{- include "frontdesk.claim" (list . $own.storage) | nindent 8 }}
---
{{ include "frontdesk.service" (list . "postgres" 5432) }}
{{- end }}
