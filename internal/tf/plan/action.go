package plan

import "fmt"

// Action is what a plan does to an object.
type Action uint8

// The actions.
const (
	NoOp Action = iota
	Create
	Read
	Update
	Delete
	// DeleteThenCreate also stands for a replacement whose order is not told, as in a provider's answer or a log.
	DeleteThenCreate
	CreateThenDelete
	Forget
	// ForgetAndCreate replaces an object without destroying it.
	ForgetAndCreate
	// Other is an action of a newer engine.
	Other
)

// Replaces reports whether a new object takes the place of an old one.
func (a Action) Replaces() bool {
	return a == DeleteThenCreate || a == CreateThenDelete || a == ForgetAndCreate
}

// Creates reports whether the action makes a new object.
func (a Action) Creates() bool { return a == Create || a.Replaces() }

// Destroys reports whether an object is destroyed or dropped from the state. An action that is
// not known here may do either.
func (a Action) Destroys() bool { return a == Delete || a == Forget || a == Other || a.Replaces() }

// String is the word that reports have for the action. All replacements share one, and so do all
// other ways to lose an object.
func (a Action) String() string {
	switch {
	case a.Replaces():
		return "replace"
	case a.Destroys():
		return "delete"
	case a == Create:
		return "create"
	case a == Update:
		return "update"
	case a == Read:
		return "read"
	default:
		return "no-op"
	}
}

// MarshalText writes the action's word.
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads a word as the first action that has it.
func (a *Action) UnmarshalText(word []byte) error {
	for action := range Other {
		if action.String() == string(word) {
			*a = action
			return nil
		}
	}
	return fmt.Errorf("%q is not an action", word)
}
