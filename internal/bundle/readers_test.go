package bundle

import (
	"strings"
	"testing"
)

func TestInstallSaysWhichFilesNeedReplaceReaders(t *testing.T) {
	t.Parallel()
	const (
		sources = `
			terraform {
				required_providers {
					first  = { source = "example.com/acme/first" }
					second = { source = "example.com/acme/second" }
				}
			}
			resource "first_key" "a" {}
			resource "second_key" "a" {}
		`
		file    = `resource "local_file" "f" { content = first_key.a.pem }` + "\n"
		secret  = `resource "local_sensitive_file" "s" { content = upper(first_key.a.pem) }` + "\n"
		setting = `replace_readers = ["local_file"]`
	)
	for name, c := range map[string]struct{ readers, settings, names, want string }{
		"a file": {readers: file, names: "local_file.f", want: setting},
		"both kinds": {
			readers: file + secret, names: "local_sensitive_file.s",
			want: `replace_readers = ["local_file", "local_sensitive_file"]`,
		},
		"a file in a module": {
			readers: "module \"m\" {\n source = \"./m\"\n pem = first_key.a.pem\n}",
			names:   "module.m.local_file.f", want: setting,
		},
		"the user's list is kept": {
			readers: file, settings: `replace_readers = ["tls_*"]`,
			names: "local_file.f", want: `replace_readers = ["local_file", "tls_*"]`,
		},
		"broken settings":        {readers: file, settings: `finnish = true`, want: `did you mean "finish"?`},
		"allowed already":        {readers: file, settings: setting},
		"the pack is off":        {readers: file, settings: `disable = ["local"]`},
		"of a provider left out": {readers: `resource "local_file" "f" { content = second_key.a.pem }`},
		"of nothing":             {readers: `resource "local_file" "f" { content = "text" }`},
		"a data source":          {readers: `data "local_file" "f" { filename = first_key.a.path }`},
		"no file":                {readers: `resource "terraform_data" "d" { input = first_key.a.pem }`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newLocalProject(t)
			p.Addresses = []string{first}
			p.put("main.tf", sources+c.readers)
			p.put("m/main.tf", `variable "pem" {}`+"\n"+`resource "local_file" "f" { content = var.pem }`)
			p.put(".steadyplan.hcl", c.settings)

			said := must(Install(t.Context(), p.Options)).Installed()
			needless := c.want == "" && strings.Contains(said, "replace_readers")
			if needless || !strings.Contains(said, c.want) || !strings.Contains(said, c.names) {
				t.Errorf("want %q and %q in:\n%s", c.names, c.want, said)
			}
		})
	}
}
