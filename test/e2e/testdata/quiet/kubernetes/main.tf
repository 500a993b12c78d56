# A service with its settings and access, and a chart beside it.
#
#   step 2: a new image, and more replicas    step 3: new settings and labels
#   step 4: a new password, another permission and a longer timeout

terraform {
  required_providers {
    helm       = { source = "hashicorp/helm", version = "3.1.2" }
    kubernetes = { source = "hashicorp/kubernetes", version = "3.1.0" }
  }
}

provider "kubernetes" {
  host     = "https://127.0.0.1:6443"
  token    = "test"
  insecure = true
}

provider "helm" {
  kubernetes = {
    host     = "https://127.0.0.1:6443"
    token    = "test"
    insecure = true
  }
}

variable "step" { default = 1 }

locals {
  selector  = { app = "shop" }
  labels    = merge(local.selector, var.step >= 3 ? { tier = "gold" } : {})
  namespace = kubernetes_namespace_v1.shop.metadata[0].name
  tag       = var.step >= 2 ? "1.1.0" : "1.0.0"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop"
    labels = local.labels
  }
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = local.namespace
    labels    = local.labels
  }
  data = { LOG_LEVEL = var.step >= 3 ? "debug" : "info" }
}

resource "kubernetes_secret_v1" "database" {
  metadata {
    name      = "database"
    namespace = local.namespace
  }
  data = { PASSWORD = var.step >= 4 ? "not-a-secret-2" : "not-a-secret-1" }
}

resource "kubernetes_service_account_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = local.namespace
  }
}

resource "kubernetes_role_v1" "reader" {
  metadata {
    name      = "reader"
    namespace = local.namespace
  }
  rule {
    api_groups = [""]
    resources  = ["configmaps"]
    verbs      = var.step >= 4 ? ["get", "watch"] : ["get"]
  }
}

resource "kubernetes_role_binding_v1" "reader" {
  metadata {
    name      = "reader"
    namespace = local.namespace
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role_v1.reader.metadata[0].name
  }
  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account_v1.shop.metadata[0].name
    namespace = local.namespace
  }
}

resource "kubernetes_deployment_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = local.namespace
    labels    = local.labels
  }
  spec {
    replicas = var.step >= 2 ? 3 : 2
    selector {
      match_labels = local.selector
    }
    template {
      metadata {
        labels      = local.labels
        annotations = { "checksum/settings" = sha256(jsonencode(kubernetes_config_map_v1.settings.data)) }
      }
      spec {
        service_account_name = kubernetes_service_account_v1.shop.metadata[0].name
        container {
          name  = "shop"
          image = "registry.example.test/shop:${local.tag}"
          port {
            container_port = 8080
          }
          env_from {
            config_map_ref {
              name = kubernetes_config_map_v1.settings.metadata[0].name
            }
          }
          env_from {
            secret_ref {
              name = kubernetes_secret_v1.database.metadata[0].name
            }
          }
          resources {
            requests = { cpu = "100m", memory = "128Mi" }
          }
        }
      }
    }
  }
  wait_for_rollout = false # the test's cluster has no controllers
}

resource "kubernetes_service_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = local.namespace
    labels    = local.labels
  }
  spec {
    selector = kubernetes_deployment_v1.shop.spec[0].selector[0].match_labels
    port {
      port        = 80
      target_port = 8080
    }
  }
}

resource "helm_release" "gateway" {
  name      = "gateway"
  namespace = local.namespace
  chart     = "${path.module}/chart"
  wait      = false
  timeout   = var.step >= 4 ? 600 : 300

  values = [yamlencode({
    upstream = kubernetes_service_v1.shop.spec[0].cluster_ip
    replicas = var.step >= 2 ? 2 : 1
  })]
  set = [{ name = "tag", value = local.tag }]
}

output "address" {
  value = "${kubernetes_service_v1.shop.metadata[0].name}.${local.namespace}.svc"
}

output "gateway" {
  value = helm_release.gateway.metadata
}
