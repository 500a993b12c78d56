package rehearse_test

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/go-plugin"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

// This file is the provider "x": the test binary, started again behind a real relay.
//
// It has three resource types. A rule widens the out of an x_src that changes, x_box is an ordinary one, and
// x_old is as from the legacy SDK. They share one schema with the data source, the ephemeral resource and the
// provider's own settings.

var (
	arguments = []string{
		"name", "in",
		"key",   // replaces the object if it changes, or may
		"zone",  // replaces the object once it is known to change
		"picky", // is an error if it is unknown
		"lossy", // is planned as "" if it is unknown
		"pin",   // is sensitive by the schema
	}
	// home is the name in the settings of the provider that made the object. No other finds it.
	computed = []string{"id", "out", "home"}

	schemaResponse, block = describeProvider()

	text    = cty.StringVal
	unknown = cty.UnknownVal(cty.String)
	nothing = cty.NullVal(block.Type())
)

type (
	message = protomsg.Message
	members = planner.Members
)

func field(number protomsg.Number, value []byte) message { return message(nil).Plus(number, value) }

func describeProvider() ([]byte, *schema.Block) {
	const optionalFlag, computedFlag, sensitiveFlag = 5, 6, 7
	var attributes message
	for flag, names := range map[protomsg.Number][]string{optionalFlag: arguments, computedFlag: computed} {
		for _, name := range names {
			attribute := field(1, []byte(name)).Plus(2, []byte(`"string"`)).PlusInt(flag, 1)
			if name == "pin" {
				attribute = attribute.PlusInt(sensitiveFlag, 1)
			}
			attributes = attributes.Plus(2, attribute)
		}
	}
	response := field(1, field(2, attributes))
	for _, name := range []string{"x_src", "x_box", "x_old"} {
		response = response.Plus(2, field(1, []byte(name)).Plus(2, field(2, attributes)))
	}
	own := must(must(provider.ParseSchemas(6, response)).Provider())
	return response, own
}

// must is for steps that fail only if the test itself is wrong.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encode(v cty.Value) provider.Encoded { return must(provider.Encode(v, block.Type())) }

func decode(encoded []byte) cty.Value { return must(provider.Encoded(encoded).Decode(block.Type())) }

// spell writes an attribute, with ? for an unknown.
func spell(object cty.Value, name string) string {
	switch v := object.GetAttr(name); {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return ""
	default:
		return v.AsString()
	}
}

// note tells the test what the provider has been asked, by way of a file.
func note(words ...string) { journal.Write(journal.Entry{Call: strings.Join(words, " ")}) }

// notedIn returns the notes that begin with any of the words.
func notedIn(file string, words ...string) (notes []string) {
	for _, entry := range must(journal.Read(file)) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(entry.Call, word) }) {
			notes = append(notes, entry.Call)
		}
	}
	return notes
}

// server is one process of the provider. Its settings are a name, and a token as in.
type server struct {
	plugin.NetRPCUnsupportedPlugin
	settings atomic.Pointer[cty.Value]
}

func (*server) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return nil }

func (*server) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, nil
}

func serveProvider() {
	s := &server{}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  provider.Handshake,
		VersionedPlugins: map[int]plugin.PluginSet{6: {"provider": s}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(
				append(options, grpc.ForceServerCodec(provider.RawCodec{}), grpc.UnknownServiceHandler(s.handle))...)
		},
	})
}

func (s *server) handle(_ any, stream grpc.ServerStream) error {
	name, _ := grpc.MethodFromServerStream(stream)
	var request []byte
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	response, err := s.answer(provider.Protocol(6).Method(name), request)
	if err != nil {
		return err
	}
	return stream.SendMsg(&response)
}

func (s *server) answer(method provider.Method, request message) ([]byte, error) {
	switch method {
	case provider.GetSchema:
		return schemaResponse, nil
	case provider.GetIdentitySchemas, provider.ValidateProvider, provider.ValidateResource, provider.Stop:
		return nil, nil
	case provider.Configure:
		settings := decode(provider.ConfigureRequest(request).Config())
		s.settings.Store(&settings)
		note("configure", spell(settings, "name"))
		return nil, nil
	}
	settings := *s.settings.Load()
	token := spell(settings, "in")
	if token != "" && len(notedIn(os.Getenv(journal.Variable), "close "+token)) > 0 {
		return nil, errors.New("the token has been closed")
	}
	return answerConfigured(settings, method, request)
}

func answerConfigured(settings cty.Value, method provider.Method, request message) ([]byte, error) {
	// The second field is the object, its configuration, or what a lease is known by.
	subject := request.Bytes(2)
	switch method {
	case provider.Plan:
		return planChange(settings, provider.PlanRequest(request)), nil
	case provider.Read:
		note("read", spell(decode(subject), "id"))
		if home := spell(settings, "name"); home != "?" && home != spell(decode(subject), "home") {
			return field(1, encode(nothing)), nil
		}
		return field(1, subject), nil
	case provider.ReadData: // it has another answer each time
		note("roll")
		return field(1, encode(planner.With(decode(subject), members{"out": text(rand.Text())}))), nil
	case provider.Apply:
		planned := provider.ApplyRequest(request).Planned()
		note("apply with", spell(decode(planned), "out"))
		return field(1, planned), nil
	case provider.OpenEphemeral:
		name := spell(decode(subject), "name")
		note("open", name)
		return field(3, subject).Plus(4, []byte(name)), nil
	case provider.RenewEphemeral:
		note("renew", string(subject))
		return field(3, []byte(string(subject)+"+")), nil
	case provider.CloseEphemeral:
		note("close", string(subject))
		if strings.HasPrefix(string(subject), "stuck") {
			return nil, errors.New("hunter2 cannot be closed")
		}
	}
	return nil, nil
}

func planChange(settings cty.Value, request provider.PlanRequest) provider.PlanResponse {
	const requiresReplace, legacy = 2, 5
	prior, planned := decode(request.Prior()), decode(request.Proposed())
	if spell(planned, "picky") == "?" {
		return provider.PlanResponse(nil).WithDiagnostic(provider.Diagnostic{Error: true, Summary: "picky"})
	}
	if spell(planned, "lossy") == "?" {
		planned = planner.With(planned, members{"lossy": text("")})
	}
	var response message
	if request.Type() == "x_old" {
		response = response.PlusInt(legacy, 1)
	}
	if prior.IsNull() {
		planned = planner.With(planned, members{"id": unknown, "out": text("fresh"), "home": settings.GetAttr("name")})
		return provider.PlanResponse(response).WithPlanned(encode(planned))
	}
	if spell(planned, "name") == "fixed" { // it would be replaced if its out changed
		response = response.Plus(requiresReplace, field(1, field(1, []byte("out"))))
	}
	for _, name := range []string{"key", "zone"} {
		if now := spell(planned, name); now != spell(prior, name) && (name == "key" || now != "?") {
			response = response.Plus(requiresReplace, field(1, field(1, []byte(name))))
		}
	}
	return provider.PlanResponse(response).WithPlanned(encode(planned))
}
