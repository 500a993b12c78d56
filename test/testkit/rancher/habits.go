package rancher

import "encoding/base64"

// What the real server makes of an object, so that the next plan is not empty.

// hasHabits reports whether an object's annotations ask for that.
func hasHabits(metadata object) bool {
	return text(metadata, "annotations", "standin.test/habits") == "true"
}

func defaultShutdownTimeout(machineConfig object) {
	if text(machineConfig, "gracefulShutdownTimeout") == "" {
		machineConfig["gracefulShutdownTimeout"] = "0"
	}
}

// moveCloudConfigs leaves a reference to a secret in place of each inline cloud-provider-config.
func (s *server) moveCloudConfigs(cluster object) {
	const key = "cloud-provider-config"
	selectors, _ := field(cluster, "spec", "rkeConfig", "machineSelectorConfig").([]any)
	for _, entry := range selectors {
		selector, _ := entry.(object)
		inline := text(selector, "config", key)
		if inline == "" {
			continue
		}
		namespace, name := text(cluster, "metadata", "namespace"), s.newName("cloud-config-")
		s.collection("/k8s/clusters/local/v1/secret")[namespace+"/"+name] = object{
			"id": namespace + "/" + name, "type": "secret",
			"data": object{"credential": base64.StdEncoding.EncodeToString([]byte(inline))},
		}
		child(selector, "config")[key] = "secret://" + namespace + ":" + name
	}
}
