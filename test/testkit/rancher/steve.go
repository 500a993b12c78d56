package rancher

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// The /v1 ("steve") API: Kubernetes objects, one set per cluster, and updates
// that replace them. Plain /v1 is the cluster named "local".
const (
	provisionedCluster = "provisioning.cattle.io.cluster"
	settingType        = "management.cattle.io.setting"
	vsphereConfig      = "rke-machine-config.cattle.io.vmwarevsphereconfig"
)

var steveTypes = []string{
	provisionedCluster, settingType, repoType, appType, operationType,
	"configmap", "secret", "storage.k8s.io.storageclass",
	"rke-machine-config.cattle.io.amazonec2config",
	"rke-machine-config.cattle.io.azureconfig",
	"rke-machine-config.cattle.io.digitaloceanconfig",
	"rke-machine-config.cattle.io.googleconfig",
	"rke-machine-config.cattle.io.harvesterconfig",
	"rke-machine-config.cattle.io.linodeconfig",
	"rke-machine-config.cattle.io.openstackconfig",
	vsphereConfig,
}

func (s *server) routeSteve() {
	for _, root := range []string{"/v1", "/k8s/clusters/{cluster}/v1"} {
		s.mux.HandleFunc("GET "+root, func(w http.ResponseWriter, r *http.Request) {
			paths := map[string]string{}
			for _, kind := range steveTypes {
				paths[kind] = r.URL.Path + "/" + kind
			}
			s.schemas(w, r.URL.Path, paths)
		})
		s.mux.HandleFunc("GET "+root+"/{kind}", func(w http.ResponseWriter, r *http.Request) {
			list(w, r, s.collection(stevePath(r)))
		})
		s.mux.HandleFunc("POST "+root+"/{kind}", s.steveCreate)
		s.mux.HandleFunc(root+"/{kind}/{id...}", s.steveItem)
	}
}

// stevePath is the canonical path of the collection that a request addresses.
func stevePath(r *http.Request) string {
	cluster := r.PathValue("cluster")
	if cluster == "" {
		cluster = "local"
	}
	return "/k8s/clusters/" + cluster + "/v1/" + r.PathValue("kind")
}

func (s *server) steveCreate(w http.ResponseWriter, r *http.Request) {
	if !slices.Contains(steveTypes, r.PathValue("kind")) {
		fail(w, http.StatusNotFound, "no type "+r.PathValue("kind"))
		return
	}
	o := decode(w, r)
	if o == nil {
		return
	}
	meta := child(o, "metadata")
	if prefix := text(meta, "generateName"); prefix != "" && text(meta, "name") == "" {
		meta["name"] = s.newName(prefix)
	}
	id := strings.TrimPrefix(text(meta, "namespace")+"/"+text(meta, "name"), "/")
	switch {
	case text(meta, "name") == "":
		fail(w, http.StatusUnprocessableEntity, "metadata.name is required")
	case s.collection(stevePath(r))[id] != nil:
		fail(w, http.StatusConflict, id+" already exists")
	default:
		s.steveStore(r, id, o, nil)
		reply(w, http.StatusCreated, o)
	}
}

func (s *server) steveItem(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	old := s.collection(stevePath(r))[id]
	if old == nil {
		fail(w, http.StatusNotFound, id+" not found")
		return
	}
	switch r.Method {
	case http.MethodGet:
		reply(w, http.StatusOK, old)
	case http.MethodPut:
		o := decode(w, r)
		if o == nil {
			return
		}
		// Like Rancher, refuse an update that does not say what it replaces.
		version := text(o, "metadata", "resourceVersion")
		if version == "" {
			fail(w, http.StatusUnprocessableEntity, "metadata.resourceVersion is required for an update")
			return
		}
		if version != text(old, "metadata", "resourceVersion") {
			fail(w, http.StatusConflict, id+" has been modified")
			return
		}
		s.steveStore(r, id, o, old)
		reply(w, http.StatusOK, o)
	case http.MethodDelete:
		delete(s.collection(stevePath(r)), id)
		if r.PathValue("kind") == provisionedCluster {
			s.removeCluster(text(old, "status", "clusterName"))
		}
		w.WriteHeader(http.StatusNoContent)
	default:
		fail(w, http.StatusMethodNotAllowed, r.Method)
	}
}

// steveStore stores o in place of old, which is nil on creation.
func (s *server) steveStore(r *http.Request, id string, o, old object) {
	kind, path := r.PathValue("kind"), stevePath(r)
	switch kind {
	case "secret":
		// "type" is steve's own field, so the Kubernetes one moves aside.
		o["_type"] = o["type"]
		for key := range child(o, "stringData") {
			child(o, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text(o, "stringData", key)))
		}
		delete(o, "stringData")
	case provisionedCluster:
		s.provision(o, old)
		if old == nil && hasHabits(child(o, "metadata")) {
			s.moveCloudConfigs(o)
		}
	case vsphereConfig:
		if hasHabits(child(o, "metadata")) {
			defaultShutdownTimeout(o)
		}
	}
	o["id"], o["type"] = id, kind
	o["links"] = object{"self": s.url + path + "/" + id}
	child(o, "metadata")["resourceVersion"] = strconv.Itoa(s.next())
	s.collection(path)[id] = o
}
