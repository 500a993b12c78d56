package search

import (
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// HalfConfigured is a provider process that was configured with one of its
// settings unknown, as during a plan in which that setting refers to a new resource.
type HalfConfigured struct {
	Setting  *scenario.Setting
	Provider provider.Planner
}

// hugeSchema is the number of arguments beyond which a plan takes about a second.
const hugeSchema = 2000

// exploreSettings plans known configurations while a provider setting is
// unknown. What is merged with a setting shows best with the arguments set too.
func (s *searcher) exploreSettings(root *site) {
	start := s.client.Calls()
	for _, half := range s.HalfConfigured {
		s.collectForSetting(scenario.Scenario{After: s.base, Setting: half.Setting})
		if s.result.Arguments > hugeSchema {
			continue
		}
		s.collectForSetting(scenario.Scenario{After: root.most, Setting: half.Setting})
		s.collectForSetting(scenario.Scenario{Before: s.base, After: s.base, Setting: half.Setting})
	}
	s.unbudgeted += s.client.Calls() - start
}

// collectForSetting keeps a scenario's faults unless it has some with the setting known too.
func (s *searcher) collectForSetting(sc scenario.Scenario) {
	allKnown := scenario.Scenario{Before: sc.Before, After: sc.After}
	if len(s.judge(allKnown, s.client.Plan).faults) == 0 {
		s.collect(sc)
	}
}
