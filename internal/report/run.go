package report

// Run says which command a report is about, and how much of it steadyplan saw.
type Run struct {
	Command string `json:"command"`
	// Directory lies within the repository. For a unit of Terragrunt it is the unit's own, not that of its copy.
	Directory string `json:"directory"`
	Workspace string `json:"workspace"`
	Coverage
}

// Coverage is what passed through the guard.
type Coverage struct {
	Verdict Verdict `json:"verdict"`
	// PlansChecked counts the providers' plans. The engine asks for one for each resource, and again to apply it.
	PlansChecked int `json:"plans_checked"`
	// Providers lists those whose plans were checked, and Unguarded the addresses of those out of the guard's reach.
	Providers []CheckedProvider `json:"providers,omitempty"`
	Unguarded []string          `json:"unguarded,omitempty"`
}

// CheckedProvider is a provider whose plans passed through the guard.
type CheckedProvider struct {
	Source string `json:"source"`
	// Version is empty for one of the user's dev_overrides.
	Version      string `json:"version,omitempty"`
	PlansChecked int    `json:"plans_checked"`
}

// Verdict says whether a run was guarded.
type Verdict string

// The verdicts. Only a plan that the guard has seen earns one of the first two.
const (
	Guarded       Verdict = "guarded"
	PartlyGuarded Verdict = "partly"
	NotGuarded    Verdict = "unguarded"
	// NothingToCheck means that the guard was in place, and the engine asked no provider for a plan.
	NothingToCheck Verdict = "nothing-to-check"
)

var verdictWords = map[Verdict]string{
	Guarded: "guarded", PartlyGuarded: "only partly guarded", NotGuarded: "NOT guarded",
	NothingToCheck: "no plan to check",
}
