package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// sdk_fickle is replaced only for a value that ends in "2", which no sample does. With drops, it takes an
// unknown value for no change.
func init() {
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId(cmp.Or(d.Id(), rand.Text()))
		return nil
	}
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	sdkResources["sdk_fickle"] = &schema.Resource{
		Schema: map[string]*schema.Schema{
			"drops": {Type: schema.TypeBool, Optional: true},
			"value": {
				Type: schema.TypeString, Required: true,
				DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
					config := d.GetRawConfig()
					isUnknown := !config.IsNull() && !config.GetAttr("value").IsKnown()
					return isUnknown && d.Get("drops").(bool) && d.Id() != ""
				},
			},
		},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if d.HasChange("value") && strings.HasSuffix(d.Get("value").(string), "2") {
				return d.ForceNew("value")
			}
			return nil
		},
		CreateContext: write, UpdateContext: write, ReadContext: nothing, DeleteContext: nothing,
	}
}
