rule "serial" {
  provider   = "steadyplan/legacy"
  resource   = "legacy_volatile"
  attributes = ["serial"]
}
