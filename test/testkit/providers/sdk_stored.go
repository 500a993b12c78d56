package main

import (
	"context"
	"crypto/rand"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// sdk_stored keeps its value in a file, in lower case, as a server would that normalizes it. Two may share a
// file. While the provider's label is unknown, it takes its object for gone.
//
// The data source sdk_fresh has another value on each read.
func init() {
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId(d.Get("file").(string))
		return diag.FromErr(os.WriteFile(d.Id(), []byte(strings.ToLower(d.Get("value").(string))), 0o600))
	}
	sdkResources["sdk_stored"] = &schema.Resource{
		Schema: map[string]*schema.Schema{
			"file":  {Type: schema.TypeString, Required: true, ForceNew: true},
			"value": {Type: schema.TypeString, Required: true},
		},
		CreateContext: write, UpdateContext: write,
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			stored, err := os.ReadFile(d.Id())
			if err != nil || meta.(settings).LabelUnknown {
				d.SetId("")
				return nil
			}
			return diag.FromErr(d.Set("value", string(stored)))
		},
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(os.RemoveAll(d.Id()))
		},
	}
	sdkDataSources["sdk_fresh"] = &schema.Resource{
		Schema: map[string]*schema.Schema{"value": {Type: schema.TypeString, Computed: true}},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("fresh")
			return diag.FromErr(d.Set("value", "secret-"+strings.ToLower(rand.Text())))
		},
	}
}
