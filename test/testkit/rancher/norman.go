package rancher

import (
	"maps"
	"net/http"
	"strings"
)

// The /v3 ("norman") API: flat objects, and updates that merge into them.
// The collection of a type is the type's name plus "s".
var (
	managementTypes = []string{
		"cloudCredential", "cluster", "clusterRegistrationToken", "clusterRoleTemplateBinding", "kontainerDriver",
		"node", "nodeDriver", "project", "projectRoleTemplateBinding", "roleTemplate", "setting", "token", "user",
	}
	clusterTypes = []string{"namespace"}
	projectTypes = []string{"dockerCredential"}
)

func (s *server) routeNorman() {
	s.mux.HandleFunc("GET /v3", func(w http.ResponseWriter, r *http.Request) {
		s.schemas(w, r.URL.Path, normanPaths("/v3", managementTypes))
	})
	s.mux.HandleFunc("GET /v3/project/{project}/schemas", func(w http.ResponseWriter, r *http.Request) {
		s.schemas(w, r.URL.Path, normanPaths("/v3/project/"+r.PathValue("project"), projectTypes))
	})
	s.mux.HandleFunc("GET /v3/cluster/{cluster}/schemas", func(w http.ResponseWriter, r *http.Request) {
		s.schemas(w, r.URL.Path, normanPaths("/v3/cluster/"+r.PathValue("cluster"), clusterTypes))
	})
	s.mux.HandleFunc("POST /v3-public/localProviders/local", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, s.newToken())
	})
	for kind, path := range normanPaths("/v3", managementTypes) {
		s.routeNormanType(kind, path)
	}
	for kind, path := range normanPaths("/v3/cluster/{cluster}", clusterTypes) {
		s.routeNormanType(kind, path)
	}
	for kind, path := range normanPaths("/v3/project/{project}", projectTypes) {
		s.routeNormanType(kind, path)
	}
}

func normanPaths(root string, kinds []string) map[string]string {
	paths := map[string]string{}
	for _, kind := range kinds {
		paths[kind] = root + "/" + kind + "s"
	}
	return paths
}

func (s *server) routeNormanType(kind, pattern string) {
	s.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		list(w, r, s.collection(r.URL.Path))
	})
	s.mux.HandleFunc("POST "+pattern, func(w http.ResponseWriter, r *http.Request) {
		o := decode(w, r)
		if o == nil {
			return
		}
		if kind == "dockerCredential" && s.collection(r.URL.Path)[text(o, "name")] != nil {
			fail(w, http.StatusConflict, text(o, "name")+" already exists")
			return
		}
		addOwnEntries(kind, o)
		id := s.normanCreate(kind, r.URL.Path, o)
		if text(o, "annotations", "standin.test/late") == "true" {
			s.missOnce[r.URL.Path+"/"+id] = true
		}
		reply(w, http.StatusCreated, o)
	})
	s.mux.HandleFunc(pattern+"/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.normanItem(w, r, kind)
	})
}

// addOwnEntries gives an object that a client creates the labels and annotations that Rancher would.
func addOwnEntries(kind string, o object) {
	child(o, "labels")["cattle.io/creator"] = "norman"
	switch kind {
	case "cloudCredential":
		child(o, "annotations")["field.cattle.io/creatorId"] = "user-admin"
	case "cluster", "clusterRoleTemplateBinding", "namespace", "project", "projectRoleTemplateBinding":
		child(o, "annotations")["lifecycle.cattle.io/create.auth"] = "true"
	}
}

// normanCreate stores o, fills in what Rancher would, and returns its ID.
func (s *server) normanCreate(kind, path string, o object) string {
	var id string
	switch kind {
	case "cluster":
		id = s.newName("c-")
		s.addCluster(id, o)
		return id
	case "cloudCredential":
		id = s.newName("cattle-global-data:cc-")
	case "dockerCredential", "namespace":
		id = text(o, "name")
	case "project":
		id = s.newName(text(o, "clusterId") + ":p-")
	case "token":
		id = s.newName("token-")
		maps.Copy(o, object{"name": id, "token": id + ":not-a-secret", "enabled": true, "userId": "user-admin"})
	default:
		id = s.newName(strings.ToLower(kind) + "-")
	}
	s.normanStore(kind, path, id, o)
	return id
}

func (s *server) normanStore(kind, path, id string, o object) {
	self := s.url + path + "/" + id
	maps.Copy(o, object{"id": id, "type": kind, "state": "active", "links": object{"self": self}})
	switch kind {
	case "cluster":
		o["actions"] = object{"generateKubeconfig": self + "?action=generateKubeconfig"}
	case "namespace":
		child(o, "labels")["kubernetes.io/metadata.name"] = id
	case "user":
		o["actions"] = object{"setpassword": self + "?action=setpassword"}
	}
	s.collection(path)[id] = o
}

// put stores an object of the management API.
func (s *server) put(kind, id string, o object) {
	s.normanStore(kind, "/v3/"+kind+"s", id, o)
}

func (s *server) newToken() object {
	token := object{}
	s.normanCreate("token", "/v3/tokens", token)
	return token
}

func (s *server) normanItem(w http.ResponseWriter, r *http.Request, kind string) {
	id := r.PathValue("id")
	path := strings.TrimSuffix(r.URL.Path, "/"+id)
	o := s.collection(path)[id]
	if o == nil || r.Method == http.MethodGet && s.missed(r.URL.Path) {
		fail(w, http.StatusNotFound, kind+" "+id+" not found")
		return
	}
	switch r.Method {
	case http.MethodGet:
		if kind == "project" || kind == "cluster" {
			w.Header().Set("X-API-Schemas", s.url+"/v3/"+kind+"/"+id+"/schemas")
		}
		reply(w, http.StatusOK, o)
	case http.MethodPut:
		update := decode(w, r)
		if update == nil {
			return
		}
		maps.Copy(o, update)
		s.normanStore(kind, path, id, o)
		reply(w, http.StatusOK, o)
	case http.MethodDelete:
		delete(s.collection(path), id)
		if kind == "cluster" {
			s.removeCluster(id)
		}
		w.WriteHeader(http.StatusNoContent)
	case http.MethodPost:
		switch action := r.URL.Query().Get("action"); kind + "." + action {
		case "cluster.generateKubeconfig":
			reply(w, http.StatusOK, object{"config": s.newKubeconfig(id)})
		case "user.setpassword":
			reply(w, http.StatusOK, o)
		default:
			fail(w, http.StatusNotFound, "no action "+action)
		}
	default:
		fail(w, http.StatusMethodNotAllowed, r.Method)
	}
}

// seed adds what a fresh Rancher installation already contains.
func (s *server) seed() {
	for name, value := range map[string]string{
		"server-version":     "v2.13.1",
		"server-url":         s.url,
		"k8s-version":        "v1.33.1",
		"ui-default-landing": "vue",
	} {
		s.put("setting", name, object{"name": name, "value": value})
	}
	drivers := []string{"amazonec2", "azure", "digitalocean", "harvester", "linode", "openstack", "vmwarevsphere"}
	for _, name := range drivers {
		s.put("nodeDriver", name, object{"name": name, "active": true})
	}
	s.put("kontainerDriver", "googlekubernetesengine", object{"active": true})
	for _, context := range []string{"cluster", "project"} {
		s.put("roleTemplate", context+"-member", object{"name": context + "-member", "context": context})
	}
	s.put("user", "user-admin", object{"username": "admin", "enabled": true})
	s.addCluster("local", object{"name": "local"})
	const registry = "system-default-registry"
	s.collection("/k8s/clusters/local/v1/" + settingType)[registry] = object{"id": registry, "value": ""}
}
