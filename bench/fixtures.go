package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
)

// fixtures stands in for a test, so that the tests' fakes can serve a measure. It has only what they call.
type fixtures struct {
	testing.TB
	cleanups []func()
}

func (f *fixtures) Helper() {}

func (f *fixtures) Name() string { return "bench" }

func (f *fixtures) Cleanup(cleanup func()) { f.cleanups = append(f.cleanups, cleanup) }

func (f *fixtures) Errorf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// FailNow ends the caller, whose work is then missing from the counts that the measure checks.
func (f *fixtures) FailNow() { runtime.Goexit() }

func (f *fixtures) close() {
	for _, cleanup := range slices.Backward(f.cleanups) {
		cleanup()
	}
}
