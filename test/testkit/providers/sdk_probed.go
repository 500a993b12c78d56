package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

type probedSchema = map[string]*schema.Schema

// probed adds a resource for the probe's tests. The probe's providers get no
// environment, so in place of the journal, every call other than a plan creates
// the file that the provider's label names.
func probed(name string, attributes probedSchema, plan func(*schema.ResourceDiff) error) {
	touch := func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		d.SetId(name)
		return diag.FromErr(os.WriteFile(meta.(settings).Label, nil, 0o600))
	}
	attributes["note"] = &schema.Schema{Type: schema.TypeString, Optional: true}
	sdkResources[name] = &schema.Resource{
		Schema: attributes, CreateContext: touch, ReadContext: touch, UpdateContext: touch, DeleteContext: touch,
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error { return plan(d) },
	}
}

func optionalText() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }

// Resources without a fault.
func init() {
	text := func(check schema.SchemaValidateFunc) *schema.Schema { //nolint:staticcheck // as most providers do
		return &schema.Schema{Type: schema.TypeString, Required: true, ValidateFunc: check}
	}
	probed("sdk_sound_picky", probedSchema{
		"mode":   text(validation.StringInSlice([]string{"FAST", "SLOW"}, false)),
		"serial": text(validation.StringMatch(regexp.MustCompile(`^sn-\d{4}$`), "")),
		"due":    text(validation.IsRFC3339Time),
		"net":    text(validation.IsCIDR),
		"size":   {Type: schema.TypeInt, Required: true, ForceNew: true, ValidateFunc: validation.IntBetween(500, 600)},
		"left":   {Type: schema.TypeString, Optional: true, ExactlyOneOf: []string{"left", "right"}},
		"right":  {Type: schema.TypeString, Optional: true, ExactlyOneOf: []string{"left", "right"}},
		"user":   {Type: schema.TypeString, Optional: true, RequiredWith: []string{"secret"}},
		"secret": {Type: schema.TypeString, Optional: true, Sensitive: true, RequiredWith: []string{"user"}},
		"plain":  {Type: schema.TypeBool, Optional: true, ConflictsWith: []string{"user"}},
		"zones":  {Type: schema.TypeList, Optional: true, MinItems: 2, Elem: &schema.Schema{Type: schema.TypeString}},
	}, func(*schema.ResourceDiff) error { return nil })

	probed("sdk_sound_nosy", probedSchema{}, func(*schema.ResourceDiff) error {
		home, err := os.ReadDir(os.Getenv("HOME"))
		if err != nil || len(home) > 0 || os.Getenv("PROBE_TEST_SECRET") != "" {
			return errors.New("the environment is not clean")
		}
		return nil
	})
}

// Resources with one fault each.
func init() {
	probed("sdk_faulty_derived", probedSchema{
		"outer": {Type: schema.TypeList, Required: true, MaxItems: 1, Elem: &schema.Resource{Schema: probedSchema{
			"source": optionalText(), "other": optionalText(),
		}}},
		"copy": {Type: schema.TypeString, Computed: true},
	}, func(d *schema.ResourceDiff) error {
		return d.SetNew("copy", fmt.Sprint("of ", d.Get("outer.0.source")))
	})

	probed("sdk_faulty_dropping", probedSchema{
		"wish":  {Type: schema.TypeString, Optional: true, Computed: true},
		"token": {Type: schema.TypeString, Computed: true, Sensitive: true},
	}, func(d *schema.ResourceDiff) error {
		if d.Id() != "" && !d.GetRawConfig().GetAttr("wish").IsKnown() {
			return d.Clear("wish")
		}
		return nil
	})

	disk := probedSchema{"disk": {Type: schema.TypeInt, Optional: true}}
	probed("sdk_faulty_replacing", disk, func(d *schema.ResourceDiff) error {
		if before, after := d.GetChange("disk"); d.Id() != "" && after.(int) > before.(int) {
			return d.ForceNew("disk")
		}
		return nil
	})

	stamp := probedSchema{"stamp": {Type: schema.TypeString, Computed: true}}
	probed("sdk_faulty_clock", stamp, func(d *schema.ResourceDiff) error {
		return d.SetNew("stamp", time.Now().Format(time.RFC3339))
	})

	probed("sdk_faulty_crashing", probedSchema{"fuse": optionalText()}, func(d *schema.ResourceDiff) error {
		if fuse := d.GetRawConfig().GetAttr("fuse"); !fuse.IsNull() {
			_ = fuse.AsString() // panics if it is unknown
		}
		return nil
	})
}

// Resources whose replacement shows only once the host is known: for any host, and for one that nobody would guess.
func init() {
	for name, replaces := range map[string]func(host string) bool{
		"sdk_moving_anywhere": func(string) bool { return true },
		"sdk_moving_secretly": func(host string) bool { return host == "a" },
	} {
		probed(name, probedSchema{"host": optionalText()}, func(d *schema.ResourceDiff) error {
			if d.Id() != "" && d.NewValueKnown("host") && d.HasChange("host") && replaces(d.Get("host").(string)) {
				return d.ForceNew("host")
			}
			return nil
		})
	}
}

// Resources whose replacement no sample shows: it lies in an optional argument of a block, or none is accepted.
func init() {
	place := &schema.Resource{Schema: probedSchema{"zone": {Type: schema.TypeString, Optional: true, ForceNew: true}}}
	probed("sdk_untried_block", probedSchema{
		"place": {Type: schema.TypeList, Required: true, MaxItems: 1, Elem: place},
	}, func(*schema.ResourceDiff) error { return nil })

	probed("sdk_untried_value", probedSchema{"host": optionalText()}, func(d *schema.ResourceDiff) error {
		switch {
		case !d.NewValueKnown("host") || !d.HasChange("host"):
			return nil
		case d.Get("host") != "a":
			return errors.New("no")
		}
		return d.ForceNew("host")
	})
}

// A resource that no made-up value gets through: it needs a real file. It
// rejects any other by quoting it, and has a fault behind that check.
func init() {
	probed("sdk_needy", probedSchema{
		"licence": {Type: schema.TypeString, Required: true},
		"owner":   {Type: schema.TypeString, Required: true},
		"holder":  {Type: schema.TypeString, Computed: true},
	}, func(d *schema.ResourceDiff) error {
		content, _ := os.ReadFile(d.Get("licence").(string))
		if d.NewValueKnown("licence") && string(content) != "genuine" {
			return fmt.Errorf("cannot use %s", d.Get("licence"))
		}
		return d.SetNew("holder", fmt.Sprint("licensed to ", d.Get("owner")))
	})
}

// Resources that cannot be planned.
func init() {
	probed("sdk_stuck_hanging", probedSchema{}, func(*schema.ResourceDiff) error { select {} })

	probed("sdk_stuck_online", probedSchema{}, func(*schema.ResourceDiff) error {
		if os.Getenv("HTTPS_PROXY") == "" {
			return errors.New("no proxy is set")
		}
		response, err := http.Get("https://api.invalid/")
		if err == nil {
			response.Body.Close()
		}
		return err
	})
}
