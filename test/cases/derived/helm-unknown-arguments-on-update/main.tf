# In each release, another argument that the chart is rendered from becomes
# unknown in an update.
terraform {
  required_providers {
    helm = { source = "hashicorp/helm", version = "3.1.2" }
  }
}

provider "helm" {
  kubernetes = {
    host     = "https://127.0.0.1:6443"
    token    = "test"
    insecure = true
  }
  experiments = {
    manifest = true
  }
}

variable "step" { default = 1 }

resource "terraform_data" "release" {
  input = "release-${var.step}"
}

locals {
  message = var.step == 1 ? "first" : terraform_data.release.output
}

resource "helm_release" "values" {
  name   = "values"
  chart  = "${path.module}/chart"
  values = ["other: 1", yamlencode({ message = local.message })]
}

resource "helm_release" "set" {
  name  = "set"
  chart = "${path.module}/chart"
  set   = [{ name = "message", value = local.message }]
}

resource "helm_release" "list" {
  name     = "list"
  chart    = "${path.module}/chart"
  set_list = [{ name = "message", value = ["known", local.message] }]
}
