apiVersion: v2
name: message
version: 0.1.0
