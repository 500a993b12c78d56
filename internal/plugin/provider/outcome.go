package provider

import "slices"

// Outcome is how a call about an object, or a data source, has gone.
type Outcome struct {
	Type   string
	Failed bool
	// AtArgument says that a failed plan has blamed one of the arguments.
	AtArgument bool
	// Gone says that a refresh has found no object.
	Gone bool
}

// OutcomeOf reads a call to refresh, import, read or plan. It is false for any other.
func OutcomeOf(method Method, request, response []byte) (Outcome, bool) {
	outcome := Outcome{Type: message(request).Text(readRequestType)}
	switch method {
	case Plan:
		diagnostics := PlanResponse(response).Diagnostics()
		outcome.Failed = diagnostics.HasError()
		isAtArgument := func(d Diagnostic) bool { return d.Error && len(d.Path) > 0 }
		outcome.AtArgument = slices.ContainsFunc(diagnostics, isAtArgument)
	case Read, ReadData, Import:
		outcome.Failed = decodeDiagnostics(message(response).Repeated(readResponseDiagnostics)).HasError()
	default:
		return Outcome{}, false
	}
	if method == Read && !outcome.Failed {
		outcome.Gone = Encoded(message(response).Bytes(readResponseState)).Untyped().IsNull()
	}
	return outcome, true
}
