// Package provider starts a provider binary and speaks to it. It is the only package that knows plugin protocol 5
// from 6.
//
// The relay and the probe run processes with it, and the guard reads and edits messages through its views. It may not
// decide which process gets a call or what a plan should say, and its errors never quote a value.
package provider

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
)

// Protocol is a major version of the plugin protocol: 5 or 6.
type Protocol int

// Supported reports whether steadyplan speaks this version.
func (p Protocol) Supported() bool { return p == 5 || p == 6 }

// Method is a provider call, under its protocol 6 name.
type Method string

// The calls that steadyplan looks at or makes. All others pass unnamed.
const (
	GetSchema          Method = "GetProviderSchema"
	GetIdentitySchemas Method = "GetResourceIdentitySchemas"
	ValidateProvider   Method = "ValidateProviderConfig"
	ValidateResource   Method = "ValidateResourceConfig"
	ValidateData       Method = "ValidateDataResourceConfig"
	Configure          Method = "ConfigureProvider"
	Stop               Method = "StopProvider"
	UpgradeState       Method = "UpgradeResourceState"
	UpgradeIdentity    Method = "UpgradeResourceIdentity"
	MoveState          Method = "MoveResourceState"
	Read               Method = "ReadResource"
	ReadData           Method = "ReadDataSource"
	Import             Method = "ImportResourceState"
	Plan               Method = "PlanResourceChange"
	Apply              Method = "ApplyResourceChange"
	GetFunctions       Method = "GetFunctions"
	CallFunction       Method = "CallFunction"
	OpenEphemeral      Method = "OpenEphemeralResource"
	CloseEphemeral     Method = "CloseEphemeralResource"
	RenewEphemeral     Method = "RenewEphemeralResource"
	PlanAction         Method = "PlanAction"
	GenerateConfig     Method = "GenerateResourceConfig"
)

// protocol5Names holds the calls that protocol 6 renamed.
var protocol5Names = map[Method]string{
	GetSchema:        "GetSchema",
	ValidateProvider: "PrepareProviderConfig",
	ValidateResource: "ValidateResourceTypeConfig",
	ValidateData:     "ValidateDataSourceConfig",
	Configure:        "Configure",
	Stop:             "Stop",
}

func (p Protocol) service() string { return fmt.Sprintf("/tfplugin%d.Provider/", p) }

// FullName returns the gRPC name of a method.
func (p Protocol) FullName(method Method) string {
	if name, renamed := protocol5Names[method]; renamed && p == 5 {
		return p.service() + name
	}
	return p.service() + string(method)
}

// Method is the reverse of FullName. It returns "" for other services' methods.
func (p Protocol) Method(fullName string) Method {
	name, ok := strings.CutPrefix(fullName, p.service())
	if !ok {
		return ""
	}
	if p != 5 {
		return Method(name)
	}
	for method, oldName := range protocol5Names {
		switch name {
		case oldName:
			return method
		case string(method):
			return "" // whatever that is in protocol 5, it is not this
		}
	}
	return Method(name)
}

// RawCodec lets gRPC carry messages as *[]byte, without decoding them. Protobuf
// messages still work, for go-plugin's own services on the same server.
type RawCodec struct{}

// Marshal returns the bytes that message points to.
func (RawCodec) Marshal(message any) ([]byte, error) {
	if raw, ok := message.(*[]byte); ok {
		return *raw, nil
	}
	return proto.Marshal(message.(proto.Message))
}

// Unmarshal stores data, which gRPC has already copied, in message.
func (RawCodec) Unmarshal(data []byte, message any) error {
	if raw, ok := message.(*[]byte); ok {
		*raw = data
		return nil
	}
	return proto.Unmarshal(data, message.(proto.Message))
}

// Name is the content subtype that providers and engines expect.
func (RawCodec) Name() string { return "proto" }
