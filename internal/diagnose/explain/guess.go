package explain

import (
	"regexp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
)

// What the names of attributes suggest, where there is nothing better to go on.
var (
	mergedName = regexp.MustCompile(`(?:_all|^(?:terraform|effective)_\w+|_parsed)(?:$|[.\[])`)
	hashName   = regexp.MustCompile(`(?:hash|sha\d*|md5|checksum|etag)$`)
	fetchName  = regexp.MustCompile(`^(?:manifest|resources|version)$`)
	fileName   = regexp.MustCompile(`^source_(?:code_)?hash$`)
)

// byShape classes a final-plan error that nothing outside the resource explains: by its text, and by what
// the configuration tells of the resource's inputs.
func (r *run) byShape(e enginelog.Error) *cause {
	inputs := r.inputsOf(e.Address)
	switch {
	case e.Shape.Placeholder || r.lostUnknownAt(e):
		return asBlamed(e, UnknownLost)
	case inputs == constant:
		return r.despiteConstantInputs(e)
	}
	classes := shapeClasses(e)
	if r.leftToProvider(e) && isValueChange(e) { // the provider made the value
		looksFetched := classes[0] == ImpurePlan
		classes = []string{DerivedFromUnknown, ImpurePlan}
		if looksFetched && inputs != likelyUnknown {
			slices.Reverse(classes)
		}
	}
	if isValueChange(e) && r.rulesOut(classes[0], e) {
		return guess(e, Unclear, DerivedFromUnknown, UnknownLost, ImpurePlan)
	}
	classes = slices.DeleteFunc(classes, func(class string) bool { return r.rulesOut(class, e) })
	if r.Guarded && classOf(classes[0]).owner != blamedProvider {
		classes = slices.Insert(classes, 0, Unclear)
	}
	return guess(e, classes...)
}

// despiteConstantInputs explains two answers to the same question, which no unknown value can have caused.
func (r *run) despiteConstantInputs(e enginelog.Error) *cause {
	switch {
	case !r.leftToProvider(e): // it may be made of what the references do not show, such as path.cwd
		return guess(e, Unclear, ImpurePlan)
	case e.Reason == enginelog.WrongType:
		return asBlamed(e, SchemaChanged)
	default:
		return asBlamed(e, ImpurePlan)
	}
}

// rulesOut reports whether a class would have been found by evidence, had it
// been the cause.
func (r *run) rulesOut(class string, e enginelog.Error) bool {
	if classOf(class).owner == blamedProvider {
		return false
	}
	if r.knows(e.Address) {
		return r.Guarded || len(r.sources(e.Address, e.Path)) == 0
	}
	return isUpstream(class) && r.Guarded && len(r.witnessed) == 0
}

func isValueChange(e enginelog.Error) bool {
	return e.Reason == enginelog.ValueChanged || e.Reason == enginelog.Sensitive
}

// shapeClasses lists the classes that an error's text allows, likeliest first.
// Unless the error is a changed value, one of them is the blamed provider's.
func shapeClasses(e enginelog.Error) []string {
	name, shape := e.Path.Public().String(), e.Shape
	switch {
	case shape.Placeholder:
		return []string{UnknownLost}
	case mergedName.MatchString(name):
		return []string{DerivedFromUnknown, UpstreamStale}
	case fetchName.MatchString(name) && isValueChange(e):
		return []string{ImpurePlan, DerivedFromUnknown, UpstreamStale}
	}
	switch e.Reason {
	case enginelog.ValueChanged, enginelog.Sensitive:
		return valueClasses(e)
	case enginelog.NullToValue:
		if shape.NowZero {
			return []string{UpstreamNormalised, UnknownLost, DeferredDataSource}
		}
		return []string{UnknownLost, DeferredDataSource, UpstreamStale}
	case enginelog.ValueToNull:
		if shape.WasZero {
			return []string{ZeroVsNull, UpstreamNormalised}
		}
		return []string{UnknownLost, UpstreamStale}
	case enginelog.KnownToUnknown:
		return []string{DerivedFromUnknown, LateReplace}
	case enginelog.SetElement:
		if shape.AllUnknown {
			return []string{DynamicBlock, SetElement}
		}
		return []string{SetElement, UnknownLost, UpstreamStale}
	case enginelog.BlockCount, enginelog.BlockSetLength, enginelog.LengthChanged:
		return countClasses(shape)
	case enginelog.ElementAppeared, enginelog.ElementVanished:
		return []string{DerivedFromUnknown, UnknownLost, UpstreamStale}
	case enginelog.WrongType:
		return []string{SchemaChanged, UnknownLost}
	case enginelog.BecameAbsent, enginelog.BecamePresent, enginelog.BrokenRefinement:
		return []string{UnknownLost, DynamicBlock}
	default:
		return []string{Unclear}
	}
}

func valueClasses(e enginelog.Error) []string {
	name := e.Path.Public().String()
	switch {
	case e.Shape.WasZero:
		return []string{UnknownLost, UpstreamStale, DeferredDataSource}
	case e.Shape.Respelled:
		return []string{UpstreamNormalised, UpstreamStale}
	case fileName.MatchString(name):
		return []string{ConfigFileChanged, UpstreamStale, DerivedFromUnknown}
	case hashName.MatchString(name):
		return []string{DerivedFromUnknown, ImpurePlan, ConfigFileChanged}
	case e.Reason == enginelog.Sensitive:
		return []string{UpstreamStale, ConfigFileChanged, DeferredDataSource, UnknownLost}
	default:
		return []string{UpstreamStale, ConfigFileChanged, DerivedFromUnknown}
	}
}

func countClasses(shape enginelog.Shape) []string {
	switch shape.WasCount {
	case 0:
		return []string{DeferredDataSource, UnknownLost, DynamicBlock}
	case 1:
		return []string{DynamicBlock, UnknownLost}
	default:
		return []string{UnknownLost, DynamicBlock, UpstreamStale}
	}
}
