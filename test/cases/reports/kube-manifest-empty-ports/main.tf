# The server drops a container's empty list of ports.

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

resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "app", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "app" } }
      template = {
        metadata = { labels = { app = "app" } }
        spec     = { containers = [{ name = "app", image = "app:1", ports = [] }] }
      }
    }
  }
}
