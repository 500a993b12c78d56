package provider

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Planner is a provider that can only be asked: none of its calls changes anything.
type Planner interface {
	Validate(ctx context.Context, resourceType string, config Encoded) (Diagnostics, error)
	Plan(ctx context.Context, request PlanRequest) (PlanResponse, error)
}

// Call makes one call with an encoded request. Errors keep their gRPC status, and a process that is gone is always
// Unavailable.
func (p *Process) Call(ctx context.Context, method Method, request []byte) ([]byte, error) {
	var response []byte
	err := p.conn.Invoke(ctx, p.protocol.FullName(method), &request, &response, grpc.ForceCodec(RawCodec{}))
	// A crashed process gets closed, which may reach a call before the crash does. gRPC then says Canceled.
	if status.Code(err) == codes.Canceled && p.closed.Load() {
		return nil, status.Error(codes.Unavailable, "the provider's process has ended")
	}
	return response, err
}

// Stream opens a call of any kind by its gRPC name. Messages are *[]byte.
func (p *Process) Stream(ctx context.Context, fullName string) (grpc.ClientStream, error) {
	bothWays := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	return p.conn.NewStream(ctx, bothWays, fullName, grpc.ForceCodec(RawCodec{}))
}

// Schemas asks for the provider's schemas.
func (p *Process) Schemas(ctx context.Context) (*Schemas, error) {
	response, err := p.Call(ctx, GetSchema, nil)
	if err != nil {
		return nil, err
	}
	return ParseSchemas(p.protocol, response)
}

// ValidateProvider checks the provider's own configuration.
func (p *Process) ValidateProvider(ctx context.Context, config Encoded) (Diagnostics, error) {
	response, err := p.Call(ctx, ValidateProvider, message(nil).Plus(validateProviderRequestConfig, config))
	return decodeDiagnostics(message(response).Repeated(validateProviderResponseDiagnostics)), err
}

// Configure configures the provider.
func (p *Process) Configure(ctx context.Context, request ConfigureRequest) (Diagnostics, error) {
	response, err := p.Call(ctx, Configure, request)
	return ConfigureResponse(response).Diagnostics(), err
}

// ValidateResource checks the configuration of a managed resource.
func (p *Process) ValidateResource(ctx context.Context, resourceType string, config Encoded) (Diagnostics, error) {
	request := message(nil).
		Plus(validateRequestType, []byte(resourceType)).
		Plus(validateRequestConfig, config).
		Plus(validateRequestCapabilities, writeOnlyAllowed)
	response, err := p.Call(ctx, ValidateResource, request)
	return decodeDiagnostics(message(response).Repeated(validateResponseDiagnostics)), err
}

// Plan asks for a plan.
func (p *Process) Plan(ctx context.Context, request PlanRequest) (PlanResponse, error) {
	return p.Call(ctx, Plan, request)
}
