package config

// InputVariable is a variable of the root module.
type InputVariable struct {
	Name                 string
	Ephemeral, Sensitive bool
}

// Variables lists the root module's variables.
func (c *Config) Variables() []InputVariable {
	var variables []InputVariable
	for _, d := range c.roots[0].Declarations {
		if d.Kind == Variable {
			variables = append(variables, InputVariable{Name: d.Name, Ephemeral: d.Ephemeral, Sensitive: d.sensitive})
		}
	}
	return variables
}
