package guard

import "cmp"

// Obstacle is why a widening is withheld. The zero value means that nothing stands in its way.
type Obstacle struct {
	Kind ObstacleKind
	// Reader is the address of what would come to harm, where that is known.
	Reader string
	// Place describes the expression that must stay known, such as "the count of a.b (main.tf:3)".
	Place string
}

// ObstacleKind is what a widening would do.
type ObstacleKind uint8

// What one answer of a provider shows.
const (
	NoObstacle ObstacleKind = iota
	// ForcesReplacement is an unknown where the provider replaces the object on any change.
	ForcesReplacement
	// InvalidPlan is an unknown that the engine's check of the answer would refuse.
	InvalidPlan
	// MayForceReplacement is an added update that the provider may turn into a replacement.
	MayForceReplacement

	// What the reference graph suggests, where nothing can be rehearsed.

	NoConfiguration
	ReachesPlace
	MayDestroyReader
	MayHideError

	// What a rehearsal has shown.

	BreaksPlan
	DestroysReader
	InvokesAction
	// MisleadsReader is an unknown that the reader's provider plans as a wrong value.
	MisleadsReader
	// ExposesReader is an added change that would have a resource meet a value which is not as planned.
	ExposesReader
	// AmbiguousProvider is an unknown that makes two configurations of a provider look alike.
	AmbiguousProvider
	// PrintsSecret is a change for which the engine would print a sensitive value that has lost its mark.
	PrintsSecret
	// ExposesCondition is an added change whose result a condition would be checked against.
	ExposesCondition
	// ChangedConfiguration means that the engine may have read other files than steadyplan has.
	ChangedConfiguration
	// NotRehearsed is a widening that no round of a rehearsal has shown to be harmless.
	NotRehearsed
	// Needless is a widening for the sake of readers with a change, of which there is none. Nobody is told of it.
	Needless
)

// Exists reports whether the widening is to be withheld.
func (o Obstacle) Exists() bool { return o.Kind != NoObstacle }

// String says what the widening would do.
func (o Obstacle) String() string {
	switch o.Kind {
	case ForcesReplacement:
		return "it would turn an update into a replacement"
	case InvalidPlan:
		return "the engine would refuse it from this provider"
	case MayForceReplacement:
		return "the value, once known, may call for a replacement that this plan cannot show"
	case NoConfiguration:
		return "steadyplan could not read the configuration"
	case ReachesPlace:
		return "it would reach " + o.Place
	case MayDestroyReader:
		return "it could replace " + o.Reader + ", and no rehearsal can rule that out"
	case MayHideError:
		return "it could put off an error at " + o.Place + ", and no rehearsal can rule that out"
	case BreaksPlan:
		if o.Place == "" {
			return "it would make the plan fail"
		}
		return "it would make the plan fail at " + o.Place
	case DestroysReader:
		return "it would destroy or replace " + o.Reader
	case InvokesAction:
		return "it would invoke " + o.Reader
	case MisleadsReader:
		return "it would make the provider of " + o.Reader + " plan a wrong value"
	case ExposesReader:
		return "it could make the apply stop at " + o.Reader + ", which reads another value that may change"
	case AmbiguousProvider:
		return "it would make two configurations of one provider look alike"
	case PrintsSecret:
		return "it could make the plan print a sensitive value of " + cmp.Or(o.Reader, "this resource")
	case ExposesCondition:
		return "it would add an update that could fail " + o.Place
	case ChangedConfiguration:
		return "the configuration was edited while the engine started"
	case NotRehearsed:
		return "the rehearsal ended before showing it to be harmless"
	default:
		return ""
	}
}
