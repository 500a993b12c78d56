# A team's share of a Rancher installation: a cluster, a project and its access.
#
#   step 2: more snapshots, and new labels    step 3: an upgrade, and a new password
#   step 4: another member, and new settings

terraform {
  required_providers {
    rancher2 = { source = "rancher/rancher2" }
  }
}

provider "rancher2" {
  api_url   = "http://127.0.0.1:8443"
  token_key = "token-test:not-a-secret"
}

variable "step" { default = 1 }

locals {
  labels  = merge({ team = "payments" }, var.step >= 2 ? { tier = "gold" } : {})
  members = toset(var.step >= 4 ? ["ana", "ben", "cy"] : ["ana", "ben"])
}

resource "rancher2_cloud_credential" "vsphere" {
  name   = "vsphere"
  labels = local.labels

  vsphere_credential_config {
    vcenter  = "vcenter.example.test"
    username = "rancher"
    password = var.step >= 3 ? "not-a-secret-2" : "not-a-secret-1"
  }
}

resource "rancher2_cluster_v2" "main" {
  name               = "payments"
  kubernetes_version = var.step >= 3 ? "v1.33.2+rke2r1" : "v1.33.1+rke2r1"
  labels             = local.labels

  rke_config {
    machine_global_config = yamlencode({ cni = "calico" })

    etcd {
      snapshot_schedule_cron = "0 */6 * * *"
      snapshot_retention     = var.step >= 2 ? 10 : 5
    }
  }
}

resource "rancher2_project" "apps" {
  name        = "apps"
  cluster_id  = rancher2_cluster_v2.main.cluster_v1_id
  description = var.step >= 4 ? "Payments and refunds" : "Payments"
  labels      = local.labels
  annotations = { owner = "payments@example.test" }
}

resource "rancher2_project_role_template_binding" "member" {
  for_each = local.members

  name             = each.key
  project_id       = rancher2_project.apps.id
  role_template_id = "project-member"
  user_id          = "user-${each.key}"
  labels           = { team = rancher2_project.apps.labels["team"] }
}

resource "rancher2_namespace" "checkout" {
  name       = "checkout"
  project_id = rancher2_project.apps.id
}

resource "rancher2_secret_v2" "database" {
  cluster_id = rancher2_cluster_v2.main.cluster_v1_id
  namespace  = rancher2_namespace.checkout.name
  name       = "database"
  labels     = local.labels
  data       = { password = var.step >= 3 ? "not-a-secret-2" : "not-a-secret-1" }
}

resource "rancher2_config_map_v2" "settings" {
  cluster_id = rancher2_cluster_v2.main.cluster_v1_id
  namespace  = rancher2_namespace.checkout.name
  name       = "settings"

  data = {
    secret    = rancher2_secret_v2.database.name
    log_level = var.step >= 4 ? "debug" : "info"
  }
}

output "cluster_id" {
  value = rancher2_cluster_v2.main.cluster_v1_id
}

output "project" {
  value = { id = rancher2_project.apps.id, labels = rancher2_project.apps.labels }
}
