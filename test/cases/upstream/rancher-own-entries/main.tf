# Rancher adds labels and annotations to whatever is created. That matters only
# to a resource which reads more of such a map than the configured keys.

terraform {
  required_providers {
    rancher2 = { source = "rancher/rancher2" }
  }
}

provider "rancher2" {
  api_url   = "http://127.0.0.1:8443"
  token_key = "token-test:not-a-secret"
}

locals {
  own = { team = "blue" }
}

resource "rancher2_cluster" "imported" {
  name        = "imported"
  labels      = local.own
  annotations = local.own
}

resource "rancher2_project" "read" {
  name        = "read"
  cluster_id  = "local"
  labels      = local.own
  annotations = local.own
}

resource "rancher2_project" "picked" {
  name        = "picked"
  cluster_id  = "local"
  labels      = local.own
  annotations = local.own
}

resource "rancher2_project" "unread" {
  name        = "unread"
  cluster_id  = "local"
  labels      = local.own
  annotations = local.own
}

resource "rancher2_project_role_template_binding" "member" {
  name             = "member"
  project_id       = rancher2_project.read.id
  role_template_id = "project-member"
  user_id          = "user-admin"
  labels           = local.own
}

resource "rancher2_cluster_role_template_binding" "member" {
  name             = "member"
  cluster_id       = "local"
  role_template_id = "cluster-member"
  user_id          = "user-admin"
  annotations      = local.own
}

resource "rancher2_token" "ci" {
  description = "ci"
  labels      = local.own
}

resource "terraform_data" "inventory" {
  input = {
    cluster         = [rancher2_cluster.imported.labels, rancher2_cluster.imported.annotations]
    project         = jsonencode(rancher2_project.read.annotations)
    team            = rancher2_project.picked.labels["team"]
    project_binding = length(rancher2_project_role_template_binding.member.labels)
    cluster_binding = keys(rancher2_cluster_role_template_binding.member.annotations)
    token           = lookup(rancher2_token.ci.labels, "cattle.io/creator", "nobody")
  }
}
