# The cluster's address is known only at apply, and a manifest cannot be planned without
# it. terraform_data stands for the cluster.

terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes", version = "3.1.0" }
  }
}

provider "kubernetes" {
  host     = terraform_data.cluster.output.host
  token    = terraform_data.cluster.output.token
  insecure = terraform_data.cluster.output.insecure
}

resource "terraform_data" "cluster" {
  input = { host = "https://127.0.0.1:6443", token = "test", insecure = true }
}

resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "settings", namespace = "default" }
    data       = { colour = "red" }
  }
}
