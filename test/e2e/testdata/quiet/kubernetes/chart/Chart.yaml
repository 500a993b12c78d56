apiVersion: v2
name: gateway
version: 0.1.0
appVersion: 1.0.0
