package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file blames the inputs that no guard can watch: data sources, files and functions.

// deferred finds a data source that was read during apply.
func (r *run) deferred(e enginelog.Error, sources []graph.Source) *cause {
	classes := shapeClasses(e)
	for _, source := range sources {
		if source.Kind != graph.FromData {
			continue
		}
		address := r.changedInstance(source, e.Address)
		seen := r.steps.of[address].reads()
		assumed := len(r.Planned)+len(r.Started) == 0 && classes[0] == DeferredDataSource
		// Without the guard, the reader may as well have lost the data source's unknown attributes.
		fits := r.Guarded || (!e.Shape.WasZero && slices.Contains(classes, DeferredDataSource))
		guilty := assumed || (seen && fits)
		if !guilty {
			continue
		}
		resource, _ := r.resource(source.Address)
		c := &cause{
			class: DeferredDataSource, culprit: cmp.Or(address, source.Address+source.Key), provider: resource.Provider,
			paths: []attrpath.Path{source.Path}, location: source.Pos.String(), likely: !seen,
			errors: []enginelog.Error{e},
		}
		if !r.hadRepairs() || !slices.Contains(classes, DeferredDataSource) {
			c.alternatives = []string{UnknownLost}
		}
		return c
	}
	return nil
}

// changedFile finds a file that an argument is read from.
func (r *run) changedFile(e enginelog.Error, sources []graph.Source) *cause {
	lostAnUnknown := e.Shape.WasZero || e.Shape.Placeholder ||
		e.Reason == enginelog.NullToValue || e.Reason == enginelog.KnownToUnknown
	if lostAnUnknown && !r.Guarded {
		return nil
	}
	var c *cause
	for _, source := range sources {
		switch {
		case source.Kind != graph.FromFile:
		case c == nil:
			c = fileCause(e, source)
			c.likely = true
		case source.File != "" && source.File != c.culprit:
			c.otherSuspects = append(c.otherSuspects, source.File)
		}
	}
	return c
}

// fileCause blames a file, or the call that reads it if its name is not static.
func fileCause(e enginelog.Error, call graph.Source) *cause {
	return &cause{
		class: ConfigFileChanged, culprit: cmp.Or(call.File, call.Pos.String()), location: call.Pos.String(),
		errors: []enginelog.Error{e},
	}
}

// function explains a function that gave two results.
func (r *run) function(e enginelog.Error) *cause {
	if call := r.callAt(e.Address, e); call != nil {
		return fileCause(e, *call)
	}
	c := &cause{class: ConfigFileChanged, culprit: e.Address, errors: []enginelog.Error{e}}
	if e.File != "" {
		c.location = config.Pos{File: e.File, Line: e.Line}.String()
		c.culprit = c.location
	}
	if e.Function != "" && !strings.HasPrefix(e.Function, "file") && !strings.HasPrefix(e.Function, "template") {
		c.class = InconsistentFunction
	}
	c.guessed = e.Function == ""
	return c
}
