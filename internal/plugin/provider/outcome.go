package provider

// Outcome is how a call about an object, or a data source, has gone.
type Outcome struct {
	Type   string
	Failed bool
	// Gone says that a refresh has found no object.
	Gone bool
}

// OutcomeOf reads a call to refresh, import, read or plan. It is false for any other.
func OutcomeOf(method Method, request, response []byte) (Outcome, bool) {
	outcome := Outcome{Type: message(request).Text(readRequestType)}
	switch method {
	case Plan:
		outcome.Failed = PlanResponse(response).Diagnostics().HasError()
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
