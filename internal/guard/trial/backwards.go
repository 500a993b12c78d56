package trial

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// tryBackwards finds out what a change does to an argument for which the provider accepts no
// sample. The one value that it must accept is the prior one, so the trial runs the other way: the
// sample goes into the prior state, which is not validated, and the configuration changes it back.
// An argument that forces a replacement does so in both directions.
func (s *Series) tryBackwards(ctx context.Context, refusedConfig cty.Value) {
	q := s.question
	prior := q.Prior
	for _, refused := range s.sampler.refused {
		prior = copyInto(prior, refusedConfig, s.holes[refused.at.index].path)
	}
	if prior.RawEquals(q.Prior) {
		return
	}

	config, ok := q.fill(func(h hole) cty.Value {
		if !h.canStayUnchanged() {
			return h.unknown
		}
		return h.unchanged()
	})
	if !ok {
		return
	}
	request, err := s.resource.Request(s.resource.Encode(prior), s.resource.Encode(config))
	if err != nil {
		return
	}
	s.plan(ctx, request, prior)
}

// copyInto returns target with the value that source has at path, if target has such a place. A
// path into a set copies the whole set.
func copyInto(target, source cty.Value, path cty.Path) cty.Value {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if value, ok := values.At(source, path); ok {
			target, _ = values.Replace(target, path, value)
			break
		}
	}
	return target
}
