package e2e

import (
	"encoding/json"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// caseSpec is a case.json, and one way of running it. docs/testing.md explains the fields.
type caseSpec struct {
	Service, Expect, Error, Culprit string
	Steps                           int
	Settles                         bool
	MustFail                        bool                `json:"must_fail"`
	StaysKnown                      map[string][]string `json:"stays_known"`
	SameActions                     []string            `json:"same_actions"`
	// First lists the targets of each stage, as someone would find them by hand.
	First []string
	// Source is for whoever reads the case. Class is that of a finding, or one in findingClasses.
	Source, Class string

	name, engine string
	saved        bool   // plan -out, then apply that file
	disable      string // STEADYPLAN_DISABLE
}

func everyCase(caseSpec) bool { return true }

func (c caseSpec) needsField() bool { return c.Service == "aws" || c.Service == "kube" }

func (c caseSpec) variant() string {
	if c.saved {
		return c.engine + "-saved"
	}
	return c.engine
}

// variants returns the case with each selected engine, saved and not.
func (c caseSpec) variants() []caseSpec {
	var variants []caseSpec
	for _, engine := range toolbox.SelectedEngines() {
		for _, saved := range []bool{false, true} {
			c.engine, c.saved = engine, saved
			variants = append(variants, c)
		}
	}
	return variants
}

// usualVariant goes by the case's name, so that a new case changes no other's.
func (c caseSpec) usualVariant() caseSpec {
	variants := c.variants()
	return variants[crc32.ChecksumIEEE([]byte(c.name))%uint32(len(variants))]
}

func fullCaseMatrix() bool { return os.Getenv("STEADYPLAN_TEST_MATRIX") == "full" }

// caseVariants returns the wanted cases, each in all its variants or in its usual one.
func caseVariants(t *testing.T, wanted func(caseSpec) bool, all bool) []caseSpec {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), "test", "cases", "*", "*", "case.json"))
	var variants []caseSpec
	for _, path := range paths {
		c := readCaseSpec(t, path)
		switch {
		case !wanted(c):
		case all:
			variants = append(variants, c.variants()...)
		default:
			variants = append(variants, c.usualVariant())
		}
	}
	if len(variants) == 0 {
		t.Fatal("no such case in test/cases")
	}
	return variants
}

// readCaseSpec refuses a field that it does not know, which nothing would check.
func readCaseSpec(t *testing.T, path string) caseSpec {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	dir := filepath.Dir(path)
	c := caseSpec{name: filepath.Base(filepath.Dir(dir)) + "/" + filepath.Base(dir), Settles: true}
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return c
}

// eachCase runs subtests named GROUP/CASE/ENGINE[-saved]. A case belongs either
// to `make test` or to `make test-field`.
func eachCase(t *testing.T, wanted func(caseSpec) bool, check func(*testing.T, caseSpec)) {
	for _, c := range caseVariants(t, wanted, fullCaseMatrix()) {
		t.Run(c.name+"/"+c.variant(), func(t *testing.T) {
			if c.needsField() {
				testkit.Field(t)
			} else if testkit.InField() {
				t.Skip("runs under `make test`")
			}
			t.Parallel()
			check(t, c)
		})
	}
}
