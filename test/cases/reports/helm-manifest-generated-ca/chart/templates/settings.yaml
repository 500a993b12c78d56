apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  colour: {{ .Values.colour | default "blue" | quote }}
  caBundle: {{ (genCA "webhook" 365).Cert | b64enc }}
