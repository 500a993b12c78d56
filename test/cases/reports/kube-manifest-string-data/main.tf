# The server moves a secret's stringData into data, and never returns it.

terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes", version = "3.1.0" }
  }
}

provider "kubernetes" {
  host     = "https://127.0.0.1:6443"
  token    = "test"
  insecure = true
}

resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "settings", namespace = "default" }
    stringData = { colour = "red" }
  }
}
