package main

import (
	"fmt"
	"slices"
	"strings"
)

// measure has a name for each of its cases, which share their set-up.
type measure struct {
	names string
	take  func(*bench) error
}

// Each of these starts servers of its own. They run first, and the first of them is the headline.
var underTraffic = []measure{
	{"campaign", (*bench).measureCampaignWithReceipts},
	{"fast_gateway", (*bench).measureFastGateway},
	{"slow_gateway", (*bench).measureSlowGateway},
	{"receipts_by_1", (*bench).measureReceiptsBy1},
	{"receipts_by_100", (*bench).measureReceiptsBy100},
	{"smpp_receipts", (*bench).measureSMPPReceipts},
	{"singles", (*bench).measureSingles},
	{"codes_beside_receipts", (*bench).measureCodesBesideReceipts},
	{"shared_channel", (*bench).measureSharedChannel},
	{"callbacks", (*bench).measureCallbacks},
	{"opt_outs", (*bench).measureOptOuts},
	{"lists,erasure", (*bench).measureHistory},
	{"closed_window,dead_gateway", (*bench).measureWaiting},
	{"webhook", (*bench).measureWebhook},
	{"connections", (*bench).measureConnections},
	{"first_count", (*bench).measureFirstCount},
	{"open_files", (*bench).measureOpenFiles},
}

// These follow on one server. The last is so long that it runs only when asked for.
var atSize = []measure{
	{"import", (*bench).measureImport},
	{"count", (*bench).measureCount},
	{"send", (*bench).measureSend},
	{"batch", (*bench).measureBatches},
	{"pages", (*bench).measurePages},
	{"reads", (*bench).measureReads},
	{"codes", (*bench).measureCodes},
	{"jobs", (*bench).measureJobs},
	{"scan", (*bench).measureScan},
	{"crowd", (*bench).measureCrowd},
	{"scale", (*bench).measureScale},
	{"memory", (*bench).measureMemory},
	{"stack", (*bench).measureStack},
	{"search", (*bench).measureSearch},
}

func namesOf(measures []measure) (names []string) {
	for _, m := range measures {
		names = append(names, strings.Split(m.names, ",")...)
	}
	return names
}

func checkNames(given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is none of %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

func (b *bench) wants(name string) bool { return slices.Contains(b.only, name) }

func (b *bench) wantsAny(measures ...measure) bool {
	return slices.ContainsFunc(namesOf(measures), b.wants)
}
