package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A command is one whole process to time.
type command struct {
	dir   string
	args  []string
	env   []string
	stdin string
	reset func() // if set, is called before each run
}

type measurement struct {
	Time   time.Duration
	CPU    time.Duration // user and system, with its children
	MiB    int64         // peak resident memory
	Status int
}

func (m measurement) ms() string { return fmt.Sprintf("%.1f ms", m.Time.Seconds()*1000) }

func (m measurement) times(other measurement) float64 { return m.Time.Seconds() / other.Time.Seconds() }

// Linux counts a parent's memory into its child's peak, so a fresh, small copy of this program
// starts each command.
const probeArgument = "probe"

func probe(args []string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	start := time.Now()
	check(cmd.Start())
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the status is part of the measurement
	check(json.NewEncoder(os.Stdout).Encode(measurement{
		Time:   time.Since(start),
		CPU:    cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(),
		MiB:    cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10,
		Status: cmd.ProcessState.ExitCode(),
	}))
}

func (c command) once() (m measurement) {
	if c.reset != nil {
		c.reset()
	}
	cmd := exec.Command(must(os.Executable()), append([]string{probeArgument}, c.args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, append(os.Environ(), c.env...), os.Stderr
	cmd.Stdin = strings.NewReader(c.stdin)
	check(json.Unmarshal(must(cmd.Output()), &m))
	return m
}

// measure runs commands in turns, so that a slow spell of the machine hits them alike, and
// returns the median run of each.
func measure(runs int, commands ...command) []measurement {
	all := make([][]measurement, len(commands))
	for range runs {
		for i, c := range commands {
			all[i] = append(all[i], c.once())
		}
	}
	medians := make([]measurement, len(commands))
	for i, runs := range all {
		medians[i] = median(runs)
	}
	return medians
}

// median also sorts the runs by time.
func median(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.Time, b.Time) })
	return runs[len(runs)/2]
}
