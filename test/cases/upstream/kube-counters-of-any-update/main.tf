# Whichever argument changes, the object gets a new version, and some a new
# generation or node port. Each is read beside a value that changes anyway.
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

variable "step" { default = 1 }

resource "kubernetes_service_account_v1" "app" {
  metadata {
    name = "app"
  }
  automount_service_account_token = var.step == 1
}

resource "kubernetes_priority_class_v1" "batch" {
  metadata {
    name = "batch"
  }
  value       = 100
  description = "revision ${var.step}"
}

resource "kubernetes_validating_webhook_configuration_v1" "policy" {
  metadata {
    name = "policy"
  }
  webhook {
    name                      = "policy.example.test"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    timeout_seconds           = 5 * var.step

    client_config {
      service {
        namespace = "default"
        name      = "policy"
      }
    }
    rule {
      api_groups   = ["example.test"]
      api_versions = ["v1"]
      operations   = ["CREATE"]
      resources    = ["widgets"]
    }
  }
}

resource "kubernetes_service_v1" "web" {
  metadata {
    name = "web"
  }
  spec {
    type = var.step == 1 ? "ClusterIP" : "NodePort"
    port {
      port = 80
    }
  }
}

resource "kubernetes_deployment_v1" "web" {
  for_each = toset(["scaled", "annotated", "labelled", "patient"])

  metadata {
    name        = each.key
    annotations = { revision = each.key == "annotated" ? var.step : 1 }
    labels      = { revision = each.key == "labelled" ? var.step : 1 }
  }
  spec {
    replicas = each.key == "scaled" ? var.step : 1
    selector {
      match_labels = { app = each.key }
    }
    template {
      metadata {
        labels = { app = each.key }
      }
      spec {
        container {
          name  = "web"
          image = "registry.example.test/web:1"
        }
      }
    }
  }
  wait_for_rollout = false

  timeouts {
    update = each.key == "patient" ? "${var.step}m" : "1m"
  }
}

locals {
  objects = merge(kubernetes_deployment_v1.web, {
    account  = kubernetes_service_account_v1.app
    priority = kubernetes_priority_class_v1.batch
    policy   = kubernetes_validating_webhook_configuration_v1.policy
    service  = kubernetes_service_v1.web
  })
}

resource "terraform_data" "audit" {
  input = {
    step        = var.step
    versions    = { for name, object in local.objects : name => object.metadata[0].resource_version }
    generations = { for name, object in local.objects : name => object.metadata[0].generation }
    node_port   = kubernetes_service_v1.web.spec[0].port[0].node_port
  }
}
