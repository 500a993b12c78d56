package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

func (*strictProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return strictToken{} }}
}

// strictToken is an ephemeral resource whose token is valid from open to close.
// Both of the soak test's providers take one as their argument "token".
type strictToken struct{}

type tokenModel struct {
	Name     types.String `tfsdk:"name"`
	Password types.String `tfsdk:"password"`
	Token    types.String `tfsdk:"token"`
}

// lease is one opening of a token. It is valid while its file exists, so that every process can tell.
type lease struct{ Name, ID string }

func (l lease) file() string { return os.Getenv(journal.Variable) + ".lease-" + l.ID }

func (l lease) note(call string) {
	journal.Write(journal.Entry{Call: call, Type: "strict_token", Values: map[string]string{"name": l.Name}})
}

// checkToken refuses a token that has been closed. A provider may also have none.
func checkToken(token string) error {
	if token == "" {
		return nil
	}
	id, _, _ := strings.Cut(token, ":")
	if _, err := os.Stat(lease{ID: id}.file()); err != nil {
		return fmt.Errorf("the provider's token has been closed: %w", err)
	}
	return nil
}

func (strictToken) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "strict_token"
}

func (strictToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":     schema.StringAttribute{Required: true},
		"password": schema.StringAttribute{Optional: true},
		"token":    schema.StringAttribute{Computed: true},
	}
}

func (strictToken) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var model tokenModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	opened := lease{Name: model.Name.ValueString(), ID: rand.Text()}
	private, err := json.Marshal(opened)
	if err == nil {
		err = os.WriteFile(opened.file(), nil, 0o600)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot open the token", err.Error())
		return
	}
	opened.note("open")
	model.Token = types.StringValue(opened.ID + ":" + model.Password.ValueString())
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "lease", private)...)
}

func (strictToken) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	private, diags := req.Private.GetKey(ctx, "lease")
	resp.Diagnostics.Append(diags...)
	var opened lease
	err := json.Unmarshal(private, &opened)
	if err == nil {
		err = os.Remove(opened.file())
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot close the token", err.Error())
		return
	}
	opened.note("close")
}
