# Read from the source of provider 1.7.5 and RKE 1.7. Every update runs the whole
# of `rke up`, whichever argument changed.
#
# No rule is needed for cluster_domain, cluster_cidr and cluster_dns_server, which
# the provider plans correctly, or for kube_admin_user and inactive_hosts, which
# never change.

rule "admin-certificate" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["client_cert", "certificates", "kube_config_yaml", "internal_kube_config_yaml", "rke_state"]
  reason     = "Every update signs the admin certificate again, and the kubeconfig and the state hold it."

  unless {
    equals = { custom_certs = true }
  }
  unless {
    set    = ["rotate_certificates.services"]
    equals = { "rotate_certificates.ca_certificates" = false }
  }
}

rule "service-rotation" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["certificates", "rke_state"]
  reason     = "A rotate_certificates block rotates on every update for as long as it is there."

  when {
    set = ["rotate_certificates"]
  }
}

rule "admin-key" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["client_key", "client_cert", "kube_config_yaml", "internal_kube_config_yaml"]
  reason     = "A rotate_certificates block that names no services replaces the admin key on every update."

  when {
    set   = ["rotate_certificates"]
    unset = ["rotate_certificates.services"]
  }
}

rule "authority" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["ca_crt", "client_key", "client_cert", "certificates", "kube_config_yaml", "internal_kube_config_yaml", "rke_state"]
  reason     = "Rotating the CA, restoring a snapshot or taking certificates from another place replaces them all."

  when {
    equals = { "rotate_certificates.ca_certificates" = true }
  }
  when {
    equals = { "restore.restore" = true }
  }
  when {
    changed = ["custom_certs"]
  }
  when {
    changed = ["cert_dir"]
    equals  = { custom_certs = true }
  }
}

rule "cluster-name" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["internal_kube_config_yaml"]
  reason     = "The kubeconfig holds the cluster's name, and the provider never plans this copy of it as unknown."

  when {
    changed = ["cluster_name"]
  }
}

rule "cluster-yaml" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["rke_cluster_yaml", "rke_state"]
  reason     = "These arguments are written into the cluster's YAML, but the provider's plan overlooks them."

  when {
    changed = ["upgrade_strategy", "enable_cri_dockerd", "ignore_docker_version", "dind", "nodes"]
  }
}

rule "hosts" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["api_server_url", "control_plane_hosts", "etcd_hosts", "worker_hosts", "kube_config_yaml", "internal_kube_config_yaml"]
  reason     = "These follow the order and addresses of the nodes, and the provider's plan overlooks a reordering and dind."

  when {
    changed = ["nodes", "dind"]
  }
}

rule "system-images" {
  provider   = "rancher/rke"
  resource   = "rke_cluster"
  attributes = ["running_system_images"]
  reason     = "The default private registry is the prefix of every system image."

  when {
    changed = ["private_registries.is_default"]
  }
  when {
    changed = ["private_registries.url"]
    equals  = { "private_registries.is_default" = true }
  }
}
