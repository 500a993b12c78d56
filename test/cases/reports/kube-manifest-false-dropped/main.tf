# The server leaves out a readOnly that is false.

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

resource "kubernetes_manifest" "share" {
  manifest = {
    apiVersion = "v1"
    kind       = "PersistentVolume"
    metadata   = { name = "share" }
    spec = {
      capacity    = { storage = "8Gi" }
      accessModes = ["ReadWriteMany"]
      azureFile   = { secretName = "share", shareName = "share", readOnly = false }
    }
  }

  # No controller here lifts a volume's finalizer, so a delete would wait for long.
  timeouts {
    delete = "3s"
  }
}
