package search

import "github.com/steadyplan/steadyplan/internal/probe/scenario"

// explore gathers candidates. What reaches the most arguments for a call comes first.
func (s *searcher) explore() {
	examples := s.adoptExamples()
	s.unbudgeted = s.client.Calls()
	var complaint string
	s.base, complaint = s.findBase(examples)
	if s.base == nil {
		s.gap("no valid configuration was found", complaint)
		return
	}
	s.result.Configured = true
	created := s.try(scenario.Scenario{After: s.base})
	s.legacy = created.first.Legacy
	sites, everyBlock := s.exploreBlocks()
	s.sweep()
	s.exploreSettings(sites[0])
	for _, example := range examples {
		start := s.client.Calls()
		s.exploreExample(example)
		s.unbudgeted += s.client.Calls() - start
	}
	s.checkRepeats(sites, examples)
	everyArgument := s.exploreSingly(sites)
	switch {
	case s.client.Stopped() != nil:
	case !everyBlock:
		s.gap("the budget ended before every block was tried by itself", "")
	case !everyArgument:
		s.gap("the budget ended before every argument was unknown by itself", "")
	}
}
