package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclparse"
)

// InputVariable tells how the engine would ask for a variable of the root module.
type InputVariable struct {
	Name        string
	Description string
	Ephemeral   bool
	Sensitive   bool
	HasDefault  bool
	// TakesExpression says that what is typed or passed for it is read as HCL, and not as a string.
	TakesExpression bool
}

// Variables lists the root module's variables, sorted by name.
func (c *Config) Variables() []InputVariable {
	var variables []InputVariable
	for _, d := range c.roots[0].Declarations {
		if d.Kind != Variable {
			continue
		}
		variables = append(variables, InputVariable{
			Name:            d.Name,
			Ephemeral:       d.Ephemeral,
			Sensitive:       d.sensitive,
			Description:     d.description,
			HasDefault:      d.Value != nil,
			TakesExpression: d.typed && !d.Constraint.IsPrimitiveType(),
		})
	}
	slices.SortFunc(variables, func(a, b InputVariable) int { return cmp.Compare(a.Name, b.Name) })
	return variables
}

// EphemeralVariables lists the names of the root module's variables with ephemeral = true, sorted.
func (c *Config) EphemeralVariables() []string {
	var names []string
	for _, variable := range c.Variables() {
		if variable.Ephemeral {
			names = append(names, variable.Name)
		}
	}
	return names
}

// AssignedInFiles returns the names of the variables that get a value from the files that the engine loads by
// itself, or from varFiles. It takes what it can: the engine reports a file that is missing or broken.
func (c *Config) AssignedInFiles(varFiles []string) map[string]bool {
	assigned := map[string]bool{}
	for _, file := range slices.Concat(c.files.automaticVarFiles(), varFiles) {
		for _, name := range c.files.assignedIn(file) {
			assigned[name] = true
		}
	}
	return assigned
}

// automaticVarFiles lists the variable files in the root module that need no -var-file.
func (r *fileReader) automaticVarFiles() []string {
	var names []string
	entries, _ := os.ReadDir(r.root) // Load has read it
	for _, entry := range entries {
		stem := strings.TrimSuffix(entry.Name(), ".json")
		if stem == "terraform.tfvars" || strings.HasSuffix(stem, ".auto.tfvars") {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (r *fileReader) assignedIn(name string) []string {
	text, err := r.read(name)
	if err != nil {
		return nil
	}
	parser := hclparse.NewParser()
	parse := parser.ParseHCL
	if isJSON(name) {
		parse = parser.ParseJSON
	}
	file, _ := parse(text, name)
	assignments, _ := file.Body.JustAttributes()
	return slices.Collect(maps.Keys(assignments))
}
