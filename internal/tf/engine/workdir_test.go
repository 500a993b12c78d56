//go:build unix

package engine

import (
	"os"
	"path/filepath"
	"testing"
)

func TestParentDirectoryIsTheOneOnDisk(t *testing.T) {
	root := newWorkdir(t, "").Dir
	put(t, root, "real/here/main.tf", "")
	put(t, root, "real/beside/main.tf", "")
	put(t, root, "beside/main.tf", "")
	must(t, os.Symlink("real/here", filepath.Join(root, "link")))
	t.Chdir(filepath.Join(root, "link"))
	for dataDir, want := range map[string]string{
		"": root + "/real/beside/.terraform", "../data": root + "/real/data", "/data": "/data",
	} {
		w, err := OpenWorkdir("../beside", Env{"TF_DATA_DIR=" + dataDir})
		must(t, err)
		same(t, "TF_DATA_DIR="+dataDir, w, Workdir{root + "/real/beside", want})
	}
}
