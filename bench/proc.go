package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// Linux counts a process's time in hundredths of a second.
const clockTick = 10 * time.Millisecond

// procPath names one of the files that Linux keeps of the server's process.
func (s *server) procPath(name string) string {
	return fmt.Sprintf("/proc/%d/%s", s.process.Process.Pid, name)
}

func (s *server) megabytes(field string) (int, error) {
	status, err := os.ReadFile(s.procPath("status"))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes int
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes >> 10, err
}

func (s *server) openFiles() (int, error) {
	files, err := os.ReadDir(s.procPath("fd"))
	return len(files), err
}

// processorTime is the time that the server has run, in its own code and in the kernel.
func (s *server) processorTime() (sum time.Duration, err error) {
	stat, err := os.ReadFile(s.procPath("stat"))
	if err != nil {
		return 0, err
	}
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[11:13] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		sum += time.Duration(ticks) * clockTick
	}
	return sum, nil
}

// percentOfCore watches the server for a while.
func (s *server) percentOfCore(period time.Duration) (float64, error) {
	before, err := s.processorTime()
	if err != nil {
		return 0, err
	}
	time.Sleep(period)
	after, err := s.processorTime()
	return 100 * float64(after-before) / float64(period), err
}
