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
		outcome.Gone = RefreshOf(request, response).Found.Untyped().IsNull()
	}
	return outcome, true
}

// Refresh is one call to read an object: what the state held of it, and what the provider has found.
type Refresh struct {
	Type          string
	Stored, Found Encoded
}

// RefreshOf reads a call whose method is Read.
func RefreshOf(request, response []byte) Refresh {
	return Refresh{
		Type:   message(request).Text(readRequestType),
		Stored: Encoded(message(request).Bytes(readRequestState)),
		Found:  Encoded(message(response).Bytes(readResponseState)),
	}
}
