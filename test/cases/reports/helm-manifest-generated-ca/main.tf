# The chart makes a new authority for its webhook each time it is rendered, and the
# manifest experiment puts that in the plan.

terraform {
  required_providers {
    helm = { source = "hashicorp/helm", version = "2.17.0" }
  }
}

provider "helm" {
  kubernetes {
    host     = "https://127.0.0.1:6443"
    token    = "test"
    insecure = true
  }
  experiments {
    manifest = true
  }
}

resource "helm_release" "app" {
  name   = "app"
  chart  = "${path.module}/chart"
  values = [yamlencode({ colour = "red" })]
}
