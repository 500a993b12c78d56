# The arguments under only_changed just steer the provider, and write nothing to the cluster.
rule "resource-version" {
  provider   = "hashicorp/kubernetes"
  resource   = "kubernetes_*"
  attributes = ["metadata.resource_version"]
  reason     = "Kubernetes gives the object a new version whenever its content changes."

  unless {
    only_changed = [
      "target_state",
      "timeouts",
      "wait_for_completion",
      "wait_for_default_service_account",
      "wait_for_load_balancer",
      "wait_for_rollout",
      "wait_for_service_account_token",
      "wait_until_bound",
    ]
  }
}

# Webhook configurations and endpoint slices have no spec. A kind that counts no
# generations, such as a Service, stays at 0.
rule "generation" {
  provider   = "hashicorp/kubernetes"
  resource   = "kubernetes_*"
  attributes = ["metadata.generation"]
  reason     = "Kubernetes counts each change to the object's desired state."

  when { changed = ["spec", "webhook", "endpoint", "port"] }
  unless { equals = { "metadata.generation" = 0 } }
}

rule "deployment-generation" {
  provider   = "hashicorp/kubernetes"
  resource   = ["kubernetes_deployment", "kubernetes_deployment_v1"]
  attributes = ["metadata.generation"]
  reason     = "A Deployment hands its annotations on to its replica sets, so they count as desired state."

  when { changed = ["metadata.annotations"] }
}

rule "endpoint-slice-generation" {
  provider   = "hashicorp/kubernetes"
  resource   = "kubernetes_endpoint_slice_v1"
  attributes = ["metadata.generation"]
  reason     = "An EndpointSlice's labels count as desired state."

  when { changed = ["metadata.labels"] }
}

rule "node-ports" {
  provider   = "hashicorp/kubernetes"
  resource   = ["kubernetes_service", "kubernetes_service_v1"]
  attributes = ["spec.port.node_port"]
  reason     = "Kubernetes allots or frees the node ports when a Service changes its type."

  when {
    changed = ["spec.type"]
    unset   = ["spec.port.node_port"]
  }
}

# kubernetes_manifest plans object as a copy of manifest, and the API server then
# rewrites some of it. The plan still shows manifest in full. These rules hold for
# Kubernetes' own kinds: a custom resource is stored as it is given.

rule "manifest-quantities" {
  provider = "hashicorp/kubernetes"
  resource = "kubernetes_manifest"
  attributes = [
    "object.spec.capacity",
    "object.spec.hard",
    "object.spec.limits",
    "object.spec.resources",
    "object.spec.volumeClaimTemplates.spec.resources",
    "object.spec.containers.resources",
    "object.spec.initContainers.resources",
    "object.spec.volumes.emptyDir.sizeLimit",
    "object.spec.template.spec.containers.resources",
    "object.spec.template.spec.initContainers.resources",
    "object.spec.template.spec.volumes.emptyDir.sizeLimit",
    "object.spec.jobTemplate.spec.template.spec.containers.resources",
    "object.spec.jobTemplate.spec.template.spec.initContainers.resources",
    "object.spec.jobTemplate.spec.template.spec.volumes.emptyDir.sizeLimit",
  ]
  on     = ["create", "update"]
  reason = "Kubernetes stores a quantity in its shortest form without a fraction, such as 500m for 0.5."

  # A fraction, or a number that the next larger unit divides.
  only_matching = "^([0-9]*[.][0-9]+[A-Za-z]*|[0-9]+000[mkMG]?|(1024|2048|3072|4096|6144|8192|16384)[KMG]i)$"

  when { equals = { "manifest.apiVersion" = "v1" } }
  when { equals = { "manifest.apiVersion" = "apps/v1" } }
  when { equals = { "manifest.apiVersion" = "batch/v1" } }
}

rule "manifest-zero-values" {
  provider = "hashicorp/kubernetes"
  resource = "kubernetes_manifest"
  attributes = [
    "object.spec.minReadySeconds",
    "object.spec.paused",
    "object.spec.publishNotReadyAddresses",
    "object.spec[*].readOnly",
    "object.spec.hostIPC",
    "object.spec.hostNetwork",
    "object.spec.hostPID",
    "object.spec.containers.ports.hostPort",
    "object.spec.containers.stdin",
    "object.spec.containers.stdinOnce",
    "object.spec.containers.tty",
    "object.spec.containers[*][*].initialDelaySeconds",
    "object.spec.containers.volumeMounts.readOnly",
    "object.spec.initContainers.volumeMounts.readOnly",
    "object.spec.volumes.persistentVolumeClaim.readOnly",
    "object.spec.template.spec.hostIPC",
    "object.spec.template.spec.hostNetwork",
    "object.spec.template.spec.hostPID",
    "object.spec.template.spec.containers.ports.hostPort",
    "object.spec.template.spec.containers.stdin",
    "object.spec.template.spec.containers.stdinOnce",
    "object.spec.template.spec.containers.tty",
    "object.spec.template.spec.containers[*][*].initialDelaySeconds",
    "object.spec.template.spec.containers.volumeMounts.readOnly",
    "object.spec.template.spec.initContainers.volumeMounts.readOnly",
    "object.spec.template.spec.volumes.persistentVolumeClaim.readOnly",
    "object.spec.jobTemplate.spec.template.spec.hostNetwork",
    "object.spec.jobTemplate.spec.template.spec.containers.volumeMounts.readOnly",
    "object.spec.jobTemplate.spec.template.spec.volumes.persistentVolumeClaim.readOnly",
  ]
  on            = ["create", "update"]
  reason        = "Kubernetes leaves this field out when it is false or 0."
  only_matching = "^(false|0)$"

  when { equals = { "manifest.apiVersion" = "v1" } }
  when { equals = { "manifest.apiVersion" = "apps/v1" } }
  when { equals = { "manifest.apiVersion" = "batch/v1" } }
}

# The result is accepted without this rule. It is for the sake of what reads the field.
rule "manifest-empty-values" {
  provider      = "hashicorp/kubernetes"
  resource      = "kubernetes_manifest"
  attributes    = ["object.spec"]
  on            = ["create", "update"]
  reason        = "Kubernetes leaves an empty field out, so it comes back as null."
  only_matching = "^(|\\[\\]|\\{\\})$"
  only_if_read  = true

  when { equals = { "manifest.apiVersion" = "v1" } }
  when { equals = { "manifest.apiVersion" = "apps/v1" } }
  when { equals = { "manifest.apiVersion" = "batch/v1" } }
}

rule "manifest-secret-data" {
  provider   = "hashicorp/kubernetes"
  resource   = "kubernetes_manifest"
  attributes = ["object.stringData", "object.data"]
  on         = ["create", "update"]
  reason     = "Kubernetes moves a Secret's stringData into data, and never returns it."

  when {
    equals = { "manifest.apiVersion" = "v1", "manifest.kind" = "Secret" }
    set    = ["manifest.stringData"]
  }
}

rule "manifest-daemonset-generation" {
  provider   = "hashicorp/kubernetes"
  resource   = "kubernetes_manifest"
  attributes = ["object.metadata.annotations[\"deprecated.daemonset.template.generation\"]"]
  reason     = "Kubernetes counts the changes to a DaemonSet's template in this annotation."

  when {
    equals  = { "manifest.apiVersion" = "apps/v1", "manifest.kind" = "DaemonSet" }
    changed = ["manifest.spec.template"]
  }
}
