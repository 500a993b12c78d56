# An update of a namespace plans to take out the label with its name, and
# Kubernetes puts it back. A token keeps its old labels. Only the project does as
# its plan says.

terraform {
  required_providers {
    rancher2 = { source = "rancher/rancher2" }
  }
}

provider "rancher2" {
  api_url   = "http://127.0.0.1:8443"
  token_key = "token-test:not-a-secret"
}

variable "step" { default = 1 }

resource "rancher2_project" "team" {
  name       = "team"
  cluster_id = "local"
  labels     = { revision = var.step }
}

resource "rancher2_namespace" "apps" {
  name       = "apps"
  project_id = "local:p-default"
  labels     = { revision = var.step }
}

resource "rancher2_token" "ci" {
  labels      = { revision = var.step }
  annotations = { revision = var.step }
}

resource "terraform_data" "inventory" {
  count = var.step - 1
  input = [
    rancher2_namespace.apps.labels, rancher2_project.team.labels,
    rancher2_token.ci.labels, rancher2_token.ci.annotations,
  ]
}
