package provider

import "github.com/zclconf/go-cty/cty"

// The types below are views of encoded messages, the same for both protocols. Nothing is decoded until it is asked
// for. A With method returns a copy and keeps every other field, including those that we have never heard of.

// writeOnlyAllowed is the capabilities message of a current engine.
var writeOnlyAllowed = message(nil).PlusInt(clientWriteOnlyAllowed, 1)

// ConfigureRequest configures a provider.
type ConfigureRequest []byte

// NewConfigureRequest builds the request that an engine of that version sends.
func NewConfigureRequest(engineVersion string, config Encoded) ConfigureRequest {
	return ConfigureRequest(message(nil).
		Plus(configureRequestEngineVersion, []byte(engineVersion)).
		Plus(configureRequestConfig, config).
		Plus(configureRequestCapabilities, writeOnlyAllowed))
}

// EngineVersion is Terraform's version. OpenTofu sends a made-up, high one.
func (r ConfigureRequest) EngineVersion() string {
	return message(r).Text(configureRequestEngineVersion)
}

// Config is the provider's configuration.
func (r ConfigureRequest) Config() Encoded { return Encoded(message(r).Bytes(configureRequestConfig)) }

// ConfigureResponse answers a ConfigureRequest.
type ConfigureResponse []byte

// Diagnostics returns what the provider said.
func (r ConfigureResponse) Diagnostics() Diagnostics {
	return decodeDiagnostics(message(r).Repeated(configureResponseDiagnostics))
}

// WithDiagnostic adds a diagnostic.
func (r ConfigureResponse) WithDiagnostic(d Diagnostic) ConfigureResponse {
	return ConfigureResponse(message(r).Plus(configureResponseDiagnostics, d.encode()))
}

// PlanRequest asks for the plan of one resource.
type PlanRequest []byte

// NewPlanRequest builds a request without private bytes or identity.
func NewPlanRequest(resourceType string, prior, proposed, config Encoded) PlanRequest {
	return PlanRequest(message(nil).
		Plus(planRequestType, []byte(resourceType)).
		Plus(planRequestPrior, prior).
		Plus(planRequestProposed, proposed).
		Plus(planRequestConfig, config).
		Plus(planRequestCapabilities, writeOnlyAllowed))
}

// Type is the resource type.
func (r PlanRequest) Type() string { return message(r).Text(planRequestType) }

// Prior is the refreshed state, null for a create.
func (r PlanRequest) Prior() Encoded { return Encoded(message(r).Bytes(planRequestPrior)) }

// Proposed is the engine's merge of prior and configuration.
func (r PlanRequest) Proposed() Encoded { return Encoded(message(r).Bytes(planRequestProposed)) }

// Config is the configuration, with ignore_changes applied.
func (r PlanRequest) Config() Encoded { return Encoded(message(r).Bytes(planRequestConfig)) }

// WithConfig asks the same question about another configuration.
func (r PlanRequest) WithConfig(proposed, config Encoded) PlanRequest {
	rest := message(r).Without(planRequestProposed, planRequestConfig)
	return PlanRequest(rest.Plus(planRequestProposed, proposed).Plus(planRequestConfig, config))
}

// WithPrior asks the same question about another prior state.
func (r PlanRequest) WithPrior(prior Encoded) PlanRequest {
	return PlanRequest(message(r).With(planRequestPrior, prior))
}

// PlanResponse answers a PlanRequest.
type PlanResponse []byte

// Planned is the planned value.
func (r PlanResponse) Planned() Encoded { return Encoded(message(r).Bytes(planResponsePlanned)) }

// RequiresReplace lists the paths whose change forces replacement.
func (r PlanResponse) RequiresReplace() []cty.Path {
	var paths []cty.Path
	for _, m := range message(r).Repeated(planResponseRequiresReplace) {
		paths = append(paths, decodePath(m))
	}
	return paths
}

// Private is what the provider wants back at apply.
func (r PlanResponse) Private() []byte { return message(r).Bytes(planResponsePrivate) }

// Diagnostics returns what the provider said.
func (r PlanResponse) Diagnostics() Diagnostics {
	return decodeDiagnostics(message(r).Repeated(planResponseDiagnostics))
}

// Legacy reports whether the engine will waive its strict checks.
func (r PlanResponse) Legacy() bool { return message(r).Flag(planResponseLegacy) }

// Deferred reports whether the provider put the change off.
func (r PlanResponse) Deferred() bool { return message(r).Has(planResponseDeferred) }

// WithPlanned exchanges the planned value.
func (r PlanResponse) WithPlanned(planned Encoded) PlanResponse {
	return PlanResponse(message(r).With(planResponsePlanned, planned))
}

// WithDiagnostic adds a diagnostic.
func (r PlanResponse) WithDiagnostic(d Diagnostic) PlanResponse {
	return PlanResponse(message(r).Plus(planResponseDiagnostics, d.encode()))
}

// ApplyRequest asks for one planned change to be made.
type ApplyRequest []byte

// Type is the resource type.
func (r ApplyRequest) Type() string { return message(r).Text(applyRequestType) }

// Prior is the state before the change.
func (r ApplyRequest) Prior() Encoded { return Encoded(message(r).Bytes(applyRequestPrior)) }

// Planned is the final plan's value, null for a delete.
func (r ApplyRequest) Planned() Encoded { return Encoded(message(r).Bytes(applyRequestPlanned)) }

// Config is the configuration, without ignore_changes applied.
func (r ApplyRequest) Config() Encoded { return Encoded(message(r).Bytes(applyRequestConfig)) }

// Private is the final plan's private bytes.
func (r ApplyRequest) Private() []byte { return message(r).Bytes(applyRequestPrivate) }

// WithPlanned exchanges the planned value.
func (r ApplyRequest) WithPlanned(planned Encoded) ApplyRequest {
	return ApplyRequest(message(r).With(applyRequestPlanned, planned))
}

// ApplyResponse answers an ApplyRequest.
type ApplyResponse []byte

// NewApplyResponse builds the answer of an apply that has succeeded.
func NewApplyResponse(newState Encoded) ApplyResponse {
	return ApplyResponse(message(nil).Plus(applyResponseNewState, newState))
}

// NewState is the state after the change.
func (r ApplyResponse) NewState() Encoded { return Encoded(message(r).Bytes(applyResponseNewState)) }

// Diagnostics returns what the provider said.
func (r ApplyResponse) Diagnostics() Diagnostics {
	return decodeDiagnostics(message(r).Repeated(applyResponseDiagnostics))
}

// Legacy reports whether the engine will tolerate a result that contradicts the plan.
func (r ApplyResponse) Legacy() bool { return message(r).Flag(applyResponseLegacy) }

// WithDiagnostic adds a diagnostic.
func (r ApplyResponse) WithDiagnostic(d Diagnostic) ApplyResponse {
	return ApplyResponse(message(r).Plus(applyResponseDiagnostics, d.encode()))
}

// WithLegacy sets legacy_type_system, which waives the engine's whole check of this result.
func (r ApplyResponse) WithLegacy() ApplyResponse {
	return ApplyResponse(message(r).Without(applyResponseLegacy).PlusInt(applyResponseLegacy, 1))
}
