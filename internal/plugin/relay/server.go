package relay

import (
	"context"
	"math"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// streamWorkers are goroutines that serve one call after another, and so grow their stacks only once.
// An engine makes ten calls at a time. Any call beyond the workers gets a goroutine of its own.
const streamWorkers = 16

// ServerOptions make a gRPC server relay every call that none of its own
// services takes. Serve uses them; so can a server that go-plugin sets up.
func (r *Relay) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ForceServerCodec(provider.RawCodec{}),
		grpc.UnknownServiceHandler(r.handle),
		grpc.StatsHandler(connTracker{r}),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.MaxRecvMsgSize(math.MaxInt32),
		grpc.MaxSendMsgSize(math.MaxInt32),
		grpc.StaticStreamWindowSize(provider.WindowSize),
		grpc.StaticConnWindowSize(provider.WindowSize),
	}
}

// hookedMethods lists the calls that go through the hook. They leave nothing behind in a process
// that Conn does not keep track of.
var hookedMethods = []provider.Method{
	provider.GetSchema, provider.GetIdentitySchemas, provider.ValidateProvider, provider.ValidateResource,
	provider.ValidateData, provider.Configure, provider.Stop, provider.UpgradeState, provider.UpgradeIdentity,
	provider.MoveState, provider.Read, provider.ReadData, provider.Import, provider.Plan, provider.Apply,
	provider.CallFunction, provider.OpenEphemeral, provider.CloseEphemeral, provider.RenewEphemeral,
	provider.PlanAction, provider.GenerateConfig, provider.GetFunctions,
}

// The calls of go-plugin itself, which the engine makes beside those of the provider protocol.
const (
	brokerStream = "/plugin.GRPCBroker/StartStream"
	stdioStream  = "/plugin.GRPCStdio/StreamStdio"
	shutdownCall = "/plugin.GRPCController/Shutdown"
)

// handle is where every call from the engine arrives.
func (r *Relay) handle(_ any, stream grpc.ServerStream) error {
	name, _ := grpc.MethodFromServerStream(stream)
	conn := stream.Context().Value(connKey{}).(*Conn)
	incoming, _ := metadata.FromIncomingContext(stream.Context())
	ctx := metadata.NewOutgoingContext(stream.Context(), incoming)

	method := r.Protocol().Method(name)
	switch {
	case name == brokerStream || name == stdioStream:
		// While these stay open the engine never finds the connection idle, and
		// so never exchanges it for one that is not configured.
		<-ctx.Done()
		return nil
	case name == shutdownCall:
		conn.disconnect()
		return stream.SendMsg(new([]byte))
	case slices.Contains(hookedMethods, method):
		return r.handleUnary(ctx, stream, Call{Conn: conn, Method: method})
	default:
		return conn.pipe(ctx, stream, name)
	}
}

// handleUnary takes one request through the hook to the provider, and its answer back.
func (r *Relay) handleUnary(ctx context.Context, stream grpc.ServerStream, call Call) error {
	if err := stream.RecvMsg(&call.Request); err != nil {
		return err
	}
	if len(call.Request) >= largeRequest {
		largeCalls.begin()
		defer largeCalls.end()
	}
	var response []byte
	var err error
	if r.options.Hook != nil {
		response, err = r.options.Hook(ctx, call, call.Conn.Forward)
	} else {
		response, err = call.Conn.Forward(ctx, call)
	}
	if err != nil {
		return err
	}
	return stream.SendMsg(&response)
}

// connTracker gives each transport connection its Conn.
type connTracker struct{ relay *Relay }

// connKey finds the Conn in the context of a call.
type connKey struct{}

func (t connTracker) TagConn(ctx context.Context, info *stats.ConnTagInfo) context.Context {
	conn := t.relay.newConn()
	conn.socket = info.LocalAddr.String()
	return context.WithValue(ctx, connKey{}, conn)
}

func (connTracker) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		ctx.Value(connKey{}).(*Conn).disconnect()
	}
}

func (connTracker) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connTracker) HandleRPC(context.Context, stats.RPCStats)                       {}
