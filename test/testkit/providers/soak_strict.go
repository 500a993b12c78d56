package main

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// serveStrict serves the soak test's provider on the framework. soak.go describes it.
func serveStrict() error {
	p := &strictProvider{}
	return tf6server.Serve("steadyplan/strict", func() tfprotov6.ProviderServer {
		return strictServer{providerserver.NewProtocol6(p)(), p}
	})
}

// strictServer admits each request to plan or apply, and journals the latter, before the framework sees it.
type strictServer struct {
	tfprotov6.ProviderServer
	provider *strictProvider
}

func (s strictServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	if err := admit(ctx, "plan", s.provider.token.ValueString()); err != nil {
		return nil, err
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

func (s strictServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if err := admit(ctx, "apply", s.provider.token.ValueString()); err != nil {
		return nil, err
	}
	valueType := strictSchema().Type().TerraformType(ctx)
	request := applyRequest{req.TypeName, valueType, req.PriorState, req.PlannedState, req.Config, req.PlannedPrivate}
	if err := request.note(s.provider.label.ValueString()); err != nil {
		return nil, err
	}
	return s.ProviderServer.ApplyResourceChange(ctx, req)
}

type strictProvider struct{ label, token types.String }

func (*strictProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	optional := providerschema.StringAttribute{Optional: true}
	resp.Schema.Attributes = map[string]providerschema.Attribute{"label": optional, "token": optional}
}

func (*strictProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "strict"
}

func (p *strictProvider) Configure(
	ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse,
) {
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("label"), &p.label)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("token"), &p.token)...)
}

func (p *strictProvider) Resources(context.Context) []func() resource.Resource {
	var resources []func() resource.Resource
	faults := []string{sound, volatile, derived, classed, chancy, sticky, emptied, recased, fickle, remote, needy}
	for _, fault := range faults {
		resources = append(resources, func() resource.Resource { return strictResource{fault, p} })
	}
	return resources
}

func (*strictProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

type strictResource struct {
	fault    string
	provider *strictProvider
}

type strictModel struct {
	Name   types.String `tfsdk:"name"`
	Value  types.String `tfsdk:"value"`
	Note   types.String `tfsdk:"note"`
	Keeper types.String `tfsdk:"keeper"`
	Items  types.List   `tfsdk:"items"`
	Token  types.String `tfsdk:"token"`
	Serial types.String `tfsdk:"serial"`
	Fixed  types.String `tfsdk:"fixed"`
	Digest types.String `tfsdk:"digest"`
	Home   types.String `tfsdk:"home"`
}

func strictSchema() schema.Schema {
	kept := schema.StringAttribute{
		Computed:      true,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
	replacing := schema.StringAttribute{
		Optional:      true,
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
	return schema.Schema{Attributes: map[string]schema.Attribute{
		"name":   schema.StringAttribute{Required: true},
		"value":  schema.StringAttribute{Optional: true},
		"note":   schema.StringAttribute{Optional: true},
		"items":  schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"keeper": replacing,
		"token":  kept, "serial": kept, "fixed": kept, "digest": kept, "home": kept,
	}}
}

func (r strictResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "strict_" + r.fault
}

func (strictResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = strictSchema()
}

func (r strictResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var plan, prior strictModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	}
	if r.fault == sticky && plan.Value.IsUnknown() && !prior.Value.IsNull() {
		plan.Value = prior.Value
	}
	if !plan.Value.Equal(prior.Value) {
		plan.Token = types.StringUnknown()
	}
	if r.fault == fickle && !plan.Value.IsUnknown() && !plan.Value.Equal(prior.Value) {
		resp.RequiresReplace.Append(path.Root("value"))
	}
	label := r.provider.label.ValueString()
	if err := checkPlannable(r.fault, label, plan.Note.ValueString()); err != nil {
		resp.Diagnostics.AddError("Cannot plan", err.Error())
	}
	plan.Digest = types.StringValue(plannedDigest(r.fault, prior.Digest.ValueString(), plan.Value.ValueString(), label))
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
}

func (r strictResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan strictModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	plan.Home = types.StringValue(r.provider.label.ValueString())
	resp.Diagnostics.Append(resp.State.Set(ctx, r.result(plan))...)
}

func (r strictResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan strictModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, r.result(plan))...)
}

// result returns what applying a plan gives, with the faults that lie in the result.
func (r strictResource) result(object strictModel) strictModel {
	value := object.Value.ValueString()
	object.Token = types.StringValue(tokenOf(value))
	object.Serial = types.StringValue(serialOf(r.fault, value))
	object.Fixed = types.StringValue("f+0")
	switch r.fault {
	case emptied:
		object.Items = types.ListValueMust(types.StringType, nil)
	case recased:
		object.Value = types.StringValue(strings.ToUpper(value))
	}
	return object
}

func (r strictResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var object strictModel
	resp.Diagnostics.Append(req.State.Get(ctx, &object)...)
	noteRead("strict_"+r.fault, object.Name.ValueString())
	if outOfReach(object.Home.ValueString(), r.provider.label.ValueString()) {
		resp.State.RemoveResource(ctx)
	}
}

func (strictResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// ImportState imports an object that is taken to exist under any id.
func (r strictResource) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	found := strictModel{
		Name:   types.StringValue(req.ID),
		Value:  types.StringValue("found"),
		Items:  types.ListNull(types.StringType),
		Digest: types.StringValue("d+0"),
		Home:   types.StringValue(""),
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, r.result(found))...)
}
