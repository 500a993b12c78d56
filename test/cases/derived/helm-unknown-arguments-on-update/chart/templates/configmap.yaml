apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: { app.kubernetes.io/managed-by: Helm }
data:
  message: {{ .Values.message | default "none" | quote }}
