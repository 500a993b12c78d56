package main

import (
	"context"
	"errors"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// labelRequired names a variable that makes label a required argument, which the engine then asks for.
const labelRequired = "STEADYPLAN_TEST_LABEL_REQUIRED"

// serveLegacy serves the soak test's provider on SDKv2. soak.go describes it.
func serveLegacy() error {
	label := optionalString()
	if os.Getenv(labelRequired) != "" {
		label = requiredString()
	}
	var token string
	provider := &schema.Provider{
		Schema:         map[string]*schema.Schema{"label": label, "token": optionalString()},
		ResourcesMap:   map[string]*schema.Resource{},
		DataSourcesMap: map[string]*schema.Resource{"legacy_lookup": legacyLookup()},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			token = d.Get("token").(string)
			return settings{Label: d.Get("label").(string)}, nil
		},
	}
	faults := []string{sound, volatile, drifting, derived, classed, chancy, sticky, nested, fickle, remote, needy}
	for _, fault := range faults {
		provider.ResourcesMap["legacy_"+fault] = legacyResource{fault}.resource()
	}
	return tf5server.Serve("steadyplan/legacy", func() tfprotov5.ProviderServer {
		return legacyServer{schema.NewGRPCProviderServer(provider), provider, &token}
	})
}

// legacyServer admits each request to plan or apply, and journals the latter, before the SDK sees it.
type legacyServer struct {
	*schema.GRPCProviderServer
	provider *schema.Provider
	token    *string
}

func (s legacyServer) PlanResourceChange(
	ctx context.Context, req *tfprotov5.PlanResourceChangeRequest,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	if err := admit(ctx, "plan", *s.token); err != nil {
		return nil, err
	}
	return s.GRPCProviderServer.PlanResourceChange(ctx, req)
}

func (s legacyServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest,
) (*tfprotov5.ApplyResourceChangeResponse, error) {
	if err := admit(ctx, "apply", *s.token); err != nil {
		return nil, err
	}
	valueType := s.provider.ResourcesMap[req.TypeName].ProtoSchema(ctx)().ValueType()
	request := applyRequest{req.TypeName, valueType, req.PriorState, req.PlannedState, req.Config, req.PlannedPrivate}
	if err := request.note(s.provider.Meta().(settings).Label); err != nil {
		return nil, err
	}
	return s.GRPCProviderServer.ApplyResourceChange(ctx, req)
}

func requiredString() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Required: true} }
func optionalString() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }
func computedString() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Computed: true} }

type legacyResource struct{ fault string }

func (r legacyResource) resource() *schema.Resource {
	fields := map[string]*schema.Schema{
		"name": requiredString(), "value": optionalString(), "note": optionalString(), "keeper": optionalString(),
		"token": computedString(), "serial": computedString(), "fixed": computedString(),
		"digest": computedString(), "home": computedString(),
	}
	fields["keeper"].ForceNew = true
	switch r.fault {
	case volatile:
		// With a mark in front, the SDK plans a change even under ignore_changes.
		fields["note"].StateFunc = func(note any) string { return "#" + note.(string) }
	case sticky:
		fields["value"].Computed = true // the SDK clears only computed attributes
	case nested:
		fields["spec"] = legacySpec()
	}
	return &schema.Resource{
		Schema:        fields,
		CustomizeDiff: r.plan,
		CreateContext: r.write,
		UpdateContext: r.write,
		ReadContext:   r.read,
		DeleteContext: schema.NoopContext,
		Importer:      &schema.ResourceImporter{StateContext: r.adopt},
	}
}

func legacySpec() *schema.Schema {
	entry := &schema.Resource{Schema: map[string]*schema.Schema{
		"key":    requiredString(),
		"secret": optionalString(),
		"flag":   {Type: schema.TypeBool, Optional: true},
	}}
	spec := &schema.Resource{Schema: map[string]*schema.Schema{
		"endpoint": optionalString(),
		"region":   optionalString(),
		"entry":    {Type: schema.TypeSet, Optional: true, Elem: entry},
	}}
	return &schema.Schema{Type: schema.TypeList, Optional: true, Computed: true, MaxItems: 1, Elem: spec}
}

func (r legacyResource) plan(_ context.Context, d *schema.ResourceDiff, meta any) error {
	errs := []error{checkPlannable(r.fault, meta.(settings).Label, d.Get("note").(string))}
	valueUnknown := !d.NewValueKnown("value")
	switch {
	case r.fault == sticky && valueUnknown && d.Id() != "":
		errs = append(errs, d.Clear("value"))
	case valueUnknown || d.HasChange("value"):
		errs = append(errs, d.SetNewComputed("token"))
	}
	if r.fault == fickle && !valueUnknown && d.Id() != "" && d.HasChange("value") {
		errs = append(errs, d.ForceNew("value"))
	}
	if r.fault == nested && d.HasChange("spec") {
		errs = append(errs, d.SetNew("spec", rebuiltSpec(d)))
	}
	prior, _ := d.GetChange("digest")
	digest := plannedDigest(r.fault, prior.(string), d.Get("value").(string), meta.(settings).Label)
	return errors.Join(append(errs, d.SetNew("digest", digest))...)
}

// sdkUnknown is the SDK's stand-in for an unknown string within a set.
const sdkUnknown = "74D93920-ED26-11E3-AC10-0800200C9A66"

// rebuiltSpec returns spec with each unknown turned into a zero, as rancher2
// does by converting a block to its API's types and back.
func rebuiltSpec(d *schema.ResourceDiff) []any {
	var entries []any
	for _, element := range d.Get("spec.0.entry").(*schema.Set).List() {
		entry := element.(map[string]any)
		if entry["secret"] == sdkUnknown {
			entry["secret"] = ""
		}
		entries = append(entries, entry)
	}
	spec := d.Get("spec.0").(map[string]any)
	spec["entry"] = entries
	return []any{spec}
}

func (r legacyResource) write(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	var err error
	if d.Id() == "" {
		d.SetId(d.Get("name").(string))
		err = d.Set("home", meta.(settings).Label)
	}
	return diag.FromErr(errors.Join(err, r.setComputed(d)))
}

func (r legacyResource) setComputed(d *schema.ResourceData) error {
	value := d.Get("value").(string)
	return errors.Join(
		d.Set("token", tokenOf(value)),
		d.Set("serial", serialOf(r.fault, value)),
		d.Set("fixed", "f+0"),
	)
}

func (r legacyResource) read(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	noteRead("legacy_"+r.fault, d.Id())
	if outOfReach(d.Get("home").(string), meta.(settings).Label) {
		d.SetId("")
	}
	if r.fault == drifting {
		return diag.FromErr(d.Set("serial", "s+read"))
	}
	return nil
}

// adopt imports an object that is taken to exist under any id.
func (r legacyResource) adopt(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
	err := errors.Join(d.Set("name", d.Id()), d.Set("value", "found"), d.Set("digest", "d+0"), d.Set("home", ""))
	return []*schema.ResourceData{d}, errors.Join(err, r.setComputed(d))
}

// legacyLookup is a data source whose token follows value and the label.
func legacyLookup() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": requiredString(), "value": optionalString(), "token": computedString(),
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			d.SetId(d.Get("name").(string))
			return diag.FromErr(d.Set("token", tokenOf(d.Get("value").(string)+meta.(settings).Label)))
		},
	}
}
