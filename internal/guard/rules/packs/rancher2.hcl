# For provider 13.1.4, whose updates plan every computed attribute as unchanged.
#
# Left out, because the server decides and no plan can tell: kube_config,
# cluster_registration_token, a cluster's ca_cert and project ids, cluster_sync's
# nodes, bootstrap's url and temp_token, and the namespace and name that a
# certified chart forces on app_v2.

rule "resource-version" {
  provider = "rancher/rancher2"
  resource = [
    "rancher2_catalog_v2",
    "rancher2_cluster_v2",
    "rancher2_config_map_v2",
    "rancher2_machine_config_v2",
    "rancher2_secret_v2",
    "rancher2_storage_class_v2",
  ]
  attributes = ["resource_version"]
  reason     = "Kubernetes gives the object a new version on every update."
}

rule "bootstrap-token" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_bootstrap"
  attributes = ["token", "token_id"]
  reason     = "While token_update is true, an update issues a new admin token."

  when {
    equals = { token_update = true }
  }
}

rule "bootstrap-password" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_bootstrap"
  attributes = ["current_password"]
  reason     = "The new password becomes the current one."

  when {
    changed = ["password"]
  }
}

rule "app-values" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_app_v2"
  attributes = ["deployment_values"]
  reason     = "The values are read back from the upgraded release."

  when {
    changed = ["values"]
  }
}

rule "sync-projects" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_cluster_sync"
  attributes = ["default_project_id", "system_project_id"]
  reason     = "An update waits for the cluster, and then fills in the project ids that were still empty."

  when {
    equals = { default_project_id = "" }
  }
  when {
    equals = { system_project_id = "" }
  }
}

# The provider stores Rancher's own labels and annotations among the configured
# ones. Which there are depends on the type and on Rancher's version, so one key
# stands for them all: a map that lacks it is widened for whatever reads more than
# its planned keys. Later plans keep the entries of cattle.io and rancher.io.

rule "own-entries" {
  provider = "rancher/rancher2"
  resource = [
    "rancher2_app_v2",
    "rancher2_auth_config_*",
    "rancher2_certificate",
    "rancher2_cloud_credential",
    "rancher2_cluster",
    "rancher2_cluster_driver",
    "rancher2_cluster_role_template_binding",
    "rancher2_custom_user_token",
    "rancher2_feature",
    "rancher2_global_role",
    "rancher2_global_role_binding",
    "rancher2_namespace",
    "rancher2_node_driver",
    "rancher2_node_pool",
    "rancher2_pod_security_admission_configuration_template",
    "rancher2_project",
    "rancher2_project_role_template_binding",
    "rancher2_registry",
    "rancher2_role_template",
    "rancher2_secret",
    "rancher2_setting",
    "rancher2_token",
    "rancher2_user",
  ]
  attributes = ["labels[\"cattle.io/creator\"]", "annotations[\"field.cattle.io/creatorId\"]"]
  on         = ["create"]
  reason     = "Rancher adds labels and annotations of its own."
}

rule "creator-annotation" {
  provider   = "rancher/rancher2"
  resource   = ["rancher2_cluster_v2", "rancher2_machine_config_v2"]
  attributes = ["annotations[\"field.cattle.io/creatorId\"]"]
  on         = ["create"]
  reason     = "Rancher notes in an annotation who created the object."
}

rule "namespace-name" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_namespace"
  attributes = ["labels[\"kubernetes.io/metadata.name\"]"]
  reason     = "Kubernetes puts back the label with the namespace's name, which the plan takes out."

  unless { unset = ["labels"] }
  unless { set = ["labels[\"kubernetes.io/metadata.name\"]"] }
}

rule "namespace-project" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_namespace"
  attributes = ["labels[\"field.cattle.io/projectId\"]"]
  reason     = "Rancher labels a namespace with the project that it has moved to."

  when {
    changed = ["project_id"]
  }
}

rule "token-labels" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_token"
  attributes = ["labels"]
  reason     = "An update only reads the token again, so it keeps its old labels."

  when {
    changed = ["labels"]
  }
}

rule "token-annotations" {
  provider   = "rancher/rancher2"
  resource   = "rancher2_token"
  attributes = ["annotations"]
  reason     = "An update only reads the token again, so it keeps its old annotations."

  when {
    changed = ["annotations"]
  }
}
