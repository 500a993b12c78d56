package provider

// Lease is an open ephemeral resource. It is also the request that renews or closes it.
type Lease []byte

// LeaseOf returns what a call to open has left open. It is false if the call failed.
func LeaseOf(request, response []byte) (Lease, bool) {
	lease := Lease(message(nil).Plus(ephemeralRequestType, message(request).Bytes(ephemeralRequestType)))
	return lease.withPrivate(message(response).Bytes(openResponsePrivate)), !EphemeralDiagnostics(response).HasError()
}

// Type is the resource type.
func (l Lease) Type() string { return message(l).Text(ephemeralRequestType) }

// Private is what the provider knows the lease by.
func (l Lease) Private() string { return message(l).Text(ephemeralRequestPrivate) }

// Renewed returns the lease as it is after the answer to a renewal.
func (l Lease) Renewed(response []byte) Lease {
	if EphemeralDiagnostics(response).HasError() {
		return l
	}
	return l.withPrivate(message(response).Bytes(renewResponsePrivate))
}

func (l Lease) withPrivate(private []byte) Lease {
	return Lease(message(l).With(ephemeralRequestPrivate, private))
}

// EphemeralDiagnostics returns what the provider said on opening, renewing or closing.
func EphemeralDiagnostics(response []byte) Diagnostics {
	return decodeDiagnostics(message(response).Repeated(ephemeralResponseDiagnostics))
}
