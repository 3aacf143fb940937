package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

func printFigure(what, ours, baseline, ratio, target string) {
	fmt.Printf("%-54s %12s %12s %7s  %s\n", what, ours, baseline, ratio, target)
}

func printHeading(what string) {
	fmt.Println()
	printFigure(what, "Hongyan", "baseline", "ratio", "target")
}

func verdict(target string, met bool) string {
	if met {
		return target
	}
	return target + ": missed"
}

// atLeast judges a ratio. A target of 0 is none.
func atLeast(target, ratio float64) string {
	if target == 0 {
		return ""
	}
	return verdict(fmt.Sprint("a ratio of ", target), ratio >= target)
}

func printSpeed(what string, run rates, target float64) {
	ratio := run.ours / run.bare
	printFigure(what, fmt.Sprintf("%.0f/s", run.ours), fmt.Sprintf("%.0f/s", run.bare), fmt.Sprintf("%.3f", ratio), atLeast(target, ratio))
}

func printDelay(what string, ours, baseline, target time.Duration) {
	printFigure(what, milliseconds(ours), milliseconds(baseline), fmt.Sprintf("%.1f", float64(ours)/float64(baseline)),
		verdict(fmt.Sprint("within ", target), ours <= target))
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func perSecond(count int, since time.Time) float64 {
	return float64(count) / time.Since(since).Seconds()
}

// percentile interpolates between the two nearest delays.
func percentile(delays []time.Duration, percent int) time.Duration {
	if len(delays) == 0 {
		return 0
	}
	sorted, place := slices.Sorted(slices.Values(delays)), (len(delays)-1)*percent
	below, above := sorted[place/100], sorted[(place+99)/100]
	return below + (above-below)*time.Duration(place%100)/100
}

func printRates(what string, ours, baseline float64) {
	fmt.Printf("%-28s %12.0f/s %12.0f/s %8.2f\n", what, ours, baseline, ours/baseline)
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

func fromMilliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }
