package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

func printRates(what string, ours, baseline float64) {
	fmt.Printf("%-28s %12.0f/s %12.0f/s %8.2f\n", what, ours, baseline, ours/baseline)
}

// megabytes reads one of the figures that Linux keeps of the server's memory.
func (s *server) megabytes(field string) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes int
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes >> 10, err
}

func (s *server) printMemory(what, field string) {
	if megabytes, err := s.megabytes(field); err != nil {
		fmt.Printf("%-28s %14s\n", what, "needs Linux")
	} else {
		fmt.Printf("%-28s %11d MB\n", what, megabytes)
	}
}

func printTimes(what string, ours, baseline time.Duration) {
	fmt.Printf("%-28s %11.1f ms %11.1f ms %8.2f\n", what, ours.Seconds()*1000, baseline.Seconds()*1000, float64(ours)/float64(baseline))
}

// printMedian shows the run whose ratio is in the middle, or the worse of two.
func printMedian(what string, runs []rates) {
	runs = slices.SortedFunc(slices.Values(runs), func(a, b rates) int { return cmp.Compare(a.ours/a.bare, b.ours/b.bare) })
	middle := runs[(len(runs)-1)/2]
	printRates(what, middle.ours, middle.bare)
}

func medianOfThree(measure func() (time.Duration, error)) (_ time.Duration, err error) {
	times := make([]time.Duration, 3)
	for i := 0; i < len(times) && err == nil; i++ {
		times[i], err = measure()
	}
	slices.Sort(times)
	return times[1], err
}
