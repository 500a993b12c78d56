# While a cluster's agent is not connected, each read of it has Rancher issue a new
# kubeconfig. The refresh shows that, and the update then does it once more.

terraform {
  required_providers {
    rancher2 = { source = "rancher/rancher2" }
    local    = { source = "hashicorp/local" }
  }
}

provider "rancher2" {
  api_url   = "http://127.0.0.1:8443"
  token_key = "token-test:not-a-secret"
}

variable "step" { default = 1 }

resource "rancher2_cluster_v2" "main" {
  name               = "demo"
  kubernetes_version = "v1.33.1+rke2r1"
  labels             = { step = var.step }
  annotations        = { "standin.test/unreachable" = "true" }
}

resource "local_sensitive_file" "kubeconfig" {
  filename = "${path.module}/out/kubeconfig"
  content  = rancher2_cluster_v2.main.kube_config
}
