package scenario

import (
	"reflect"
	"slices"
)

// simplifications each take one feature from a block.
var simplifications = []func(*Block){
	func(b *Block) { b.Depth = 0 },
	func(b *Block) { b.Repeat, b.Sizes, b.Alike = "", [2]int{}, false },
	func(b *Block) { b.Fate = "" },
	func(b *Block) { b.Gate = nil },
	func(b *Block) { b.Condition = nil },
	func(b *Block) { b.Provisioners, b.Stamped, b.Token = false, false, false },
	func(b *Block) { b.Keeper = nil },
	func(b *Block) { b.Note, b.NoteInSet = nil, false },
	func(b *Block) { b.Value = Expr{} },
	func(b *Block) { b.Provider, b.DependsOn = 0, 0 },
	func(b *Block) { b.TriggeredBy, b.Trigger = 0, "" },
	func(b *Block) { b.IgnoreChanges = "" },
	func(b *Block) { b.PreventDestroy, b.CreateBeforeDestroy = false, false },
	func(b *Block) {
		for _, e := range b.exprs() {
			e.Through, e.ViaLocal, e.AllInstances, e.Planted = "", false, false, false
		}
	},
}

// Shrink returns the simplest scenario that it finds for which stillFails holds.
// It tries without each block, and then without each feature of those that are left.
func (s Scenario) Shrink(stillFails func(Scenario) bool) Scenario {
	// From the last block, since nothing reads that one.
	for i := range slices.Backward(s.Blocks) {
		simpler := s.clone()
		simpler.Blocks = slices.Delete(simpler.Blocks, i, i+1)
		if len(simpler.Blocks) > 0 && stillFails(simpler) {
			s = simpler
		}
	}
	for _, simplify := range simplifications {
		for i := range s.Blocks {
			simpler := s.clone()
			simplify(&simpler.Blocks[i])
			if !reflect.DeepEqual(simpler, s) && stillFails(simpler) {
				s = simpler
			}
		}
	}
	return s
}

func (s Scenario) clone() Scenario {
	s.Blocks = slices.Clone(s.Blocks)
	for i := range s.Blocks {
		block := &s.Blocks[i]
		if block.Condition != nil {
			block.Condition = new(*block.Condition)
		}
		for _, optional := range []**Expr{&block.Note, &block.Keeper, &block.Gate} {
			if *optional != nil {
				*optional = new(**optional)
			}
		}
	}
	return s
}
