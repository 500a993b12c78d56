# metadata is a list in provider 2 and an object in provider 3. Paths without an
# index fit both.

rule "revision" {
  provider   = "hashicorp/helm"
  resource   = "helm_release"
  attributes = ["metadata.revision", "metadata.last_deployed"]
  reason     = "Every update upgrades the release, even one that changes only a setting such as timeout."
}

rule "chart-version" {
  provider   = "hashicorp/helm"
  resource   = "helm_release"
  attributes = ["metadata.version", "metadata.app_version", "metadata.notes"]
  reason     = "The release takes these from the new version of its chart."

  when {
    changed = ["version"]
  }
}

# The provider waits for a whole list that is unknown, and for a value in set or
# set_sensitive. Any other unknown it renders as if it were empty. Provider 2 has
# no resources.
rule "rendered-from-unknown" {
  provider   = "hashicorp/helm"
  resource   = "helm_release"
  attributes = ["manifest", "resources"]
  on         = ["create", "update"]
  reason     = "The chart was rendered without an argument that is not known yet."

  when {
    unknown = [
      "chart",
      "name",
      "namespace",
      "postrender",
      "repository",
      "reset_values",
      "reuse_values",
      "set",
      "set_list",
      "set_sensitive",
      "values",
      "version",
    ]
  }

  # Without the manifest experiment, nothing is rendered.
  unless { equals = { manifest = "" } }
}
