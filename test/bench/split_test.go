//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// processorTimes holds the last reading of each process of a run, by its directory in /proc.
type processorTimes map[string]processorTime

type processorTime struct {
	part    string // engine, providers or ours
	seconds float64
}

// Positions in /proc/PID/stat after the name, and the unit of the times there.
const (
	userTimeField   = 11
	systemTimeField = 12
	ticksPerSecond  = 100
)

// read ignores errors: a process may end while it is being looked at.
func (p processorTimes) read(dir, engine string) {
	stat, _ := os.ReadFile(filepath.Join(dir, "stat"))
	executable, err := os.Readlink(filepath.Join(dir, "exe"))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if err != nil || len(fields) <= systemTimeField {
		return
	}
	user, _ := strconv.ParseFloat(fields[userTimeField], 64)
	system, _ := strconv.ParseFloat(fields[systemTimeField], 64)
	part := "providers"
	switch filepath.Base(executable) {
	case filepath.Base(engine):
		part = "engine"
	case "steadyplan":
		part = "ours"
	}
	p[dir] = processorTime{part, (user + system) / ticksPerSecond}
}

func (p processorTimes) byPart() (parts map[string]float64, total float64) {
	parts = map[string]float64{}
	for _, process := range p {
		parts[process.part] += process.seconds
		total += process.seconds
	}
	return parts, total
}

// addSplit gives each part's processor time as a share of the plain run's whole.
func (f figures) addSplit(plain, guarded processorTimes) {
	plainParts, whole := plain.byPart()
	f.add("plain-engine-cpu", plainParts["engine"]/whole)
	guardedParts, _ := guarded.byPart()
	for part, seconds := range guardedParts {
		f.add(part+"-cpu", seconds/whole)
	}
}
