apiVersion: v2
name: frontdesk
description: A self-hosted customer-support agent on open models, with Ollama, Qdrant and PostgreSQL.
type: application
version: 0.3.0
appVersion: "0.3.0"
