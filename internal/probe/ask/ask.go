// Package ask puts the probe's questions about one resource type to a provider, through package
// dryrun. It never asks the same one twice, and gives up on a type that keeps crashing or hanging.
//
// Packages draft and search call it. It can only validate and plan, and it
// does not judge the answers. A Client is not safe for concurrent use.
package ask

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/dryrun"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// A crash costs a restart and a hang a timeout, so a type gets only so many.
const (
	maxCrashes = 10
	maxHangs   = 2
)

// ErrKeptCrashing is why a Client stops after too many crashes.
var ErrKeptCrashing = errors.New("the provider kept crashing")

// Digest identifies an Input.
type Digest [sha256.Size]byte

// Input is a configuration or a state, ready to be sent.
type Input struct {
	dryrun.Input
	Digest Digest
}

// Client asks about one resource type.
type Client struct {
	ctx      context.Context
	process  provider.Planner
	resource dryrun.Resource

	validations map[Digest]*Answer
	plans       map[planKey]*Answer
	absent      Input

	calls, crashes, hangs int
	hang, fatal           error
}

type planKey struct {
	process       provider.Planner
	prior, config Digest
}

// NewClient returns a client of a process, whose errors are those of package
// driver. Processes are told apart by ==, so they must be comparable.
func NewClient(ctx context.Context, process provider.Planner, resourceType string, block *schema.Block) *Client {
	c := &Client{
		ctx: ctx, process: process, resource: dryrun.Resource{Type: resourceType, Block: block},
		validations: map[Digest]*Answer{}, plans: map[planKey]*Answer{},
	}
	c.absent = c.Encode(cty.NullVal(block.Type()))
	return c
}

// Encode prepares a value of the resource's type. A failure shows in the answer to it.
func (c *Client) Encode(value cty.Value) Input {
	input := c.resource.Encode(value)
	return Input{Input: input, Digest: sha256.Sum256(input.Encoded)}
}

// Absent is the prior state of a create.
func (c *Client) Absent() Input { return c.absent }

// ResourceType is the type that the client asks about.
func (c *Client) ResourceType() string { return c.resource.Type }

// Calls counts the calls that have reached a provider.
func (c *Client) Calls() int { return c.calls }

// Hang returns the error of the last call that got no answer in time, if any.
func (c *Client) Hang() error { return c.hang }

// Fatal returns the error that ends the whole probe, if any: it was interrupted,
// or the provider can no longer be started.
func (c *Client) Fatal() error { return c.fatal }

// Stopped returns the reason why no more calls are made, if any.
func (c *Client) Stopped() error {
	switch {
	case c.fatal != nil:
		return c.fatal
	case c.hangs >= maxHangs:
		return c.hang
	case c.crashes >= maxCrashes:
		return ErrKeptCrashing
	default:
		return nil
	}
}

// AllowCrashes makes room for some more crashes, as shrinking one needs.
func (c *Client) AllowCrashes() { c.crashes = min(c.crashes, maxCrashes/2) }

// Validate checks a configuration.
func (c *Client) Validate(config Input) *Answer {
	if known := c.validations[config.Digest]; known != nil {
		return known
	}
	if err := cmp.Or(c.Stopped(), config.Err); err != nil {
		return &Answer{Failure: err}
	}
	answer := c.record(c.resource.Validate(c.ctx, c.process, config.Encoded))
	c.validations[config.Digest] = answer
	return answer
}

// Plan asks for a plan.
func (c *Client) Plan(prior, config Input) *Answer { return c.PlanOn(c.process, prior, config) }

// PlanOn asks a given process for a plan.
func (c *Client) PlanOn(process provider.Planner, prior, config Input) *Answer {
	key := planKey{process, prior.Digest, config.Digest}
	if known := c.plans[key]; known != nil {
		return known
	}
	if err := c.Stopped(); err != nil {
		return &Answer{Failure: err}
	}
	c.plans[key] = c.PlanAfresh(process, prior, config)
	return c.plans[key]
}

// PlanAfresh asks a process for a plan, even if it has been asked before.
func (c *Client) PlanAfresh(process provider.Planner, prior, config Input) *Answer {
	request, err := c.resource.Request(prior.Input, config.Input)
	if err := cmp.Or(c.Stopped(), err); err != nil {
		return &Answer{Failure: err}
	}
	got, err := c.resource.Plan(c.ctx, process, request, prior.Value)
	answer := c.record(got.Objections, cmp.Or(err, got.Unusable))
	answer.Plan = got.Plan
	return answer
}

// record counts a call, and what went wrong with it.
func (c *Client) record(objections provider.Diagnostics, err error) *Answer {
	c.calls++
	answer := newAnswer(objections, err)
	var setup *driver.SetupError
	switch {
	case c.ctx.Err() != nil:
		c.fatal = c.ctx.Err()
	case errors.As(err, &setup):
		c.fatal = err
	case errors.Is(err, driver.ErrHang):
		c.hangs++
		c.hang = err
	case answer.Crash() != nil:
		c.crashes++
	}
	return answer
}
