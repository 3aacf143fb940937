package db

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// Every session sets these variables, whatever the server's defaults. Some clouds default to a mode that truncates long
// values.
var requiredVariables = map[string]string{
	"sql_mode":               "'ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION'",
	"autocommit":             "1",
	"sql_safe_updates":       "0",
	"default_storage_engine": "'InnoDB'",
}

// The sessions of everything but migrations and snapshots also set these variables.
var shortSessionVariables = map[string]string{
	"transaction_isolation": "'READ-COMMITTED'",
	"wait_timeout":          mysqlIdleSeconds,
	"net_write_timeout":     mysqlIdleSeconds,
	"net_read_timeout":      mysqlIdleSeconds,
}

var (
	// These change neither what a statement means nor what a commit does.
	safeVariables = []string{
		"time_zone", "innodb_lock_wait_timeout", "lock_wait_timeout", "long_query_time", "optimizer_switch", "sort_buffer_size",
		"join_buffer_size", "read_buffer_size", "read_rnd_buffer_size", "tmp_table_size", "max_heap_table_size", "range_optimizer_max_mem_size",
	}
	strictModes = []string{"STRICT_TRANS_TABLES", "STRICT_ALL_TABLES", "TRADITIONAL"}
	safeModes   = []string{"ONLY_FULL_GROUP_BY", "NO_ZERO_IN_DATE", "NO_ZERO_DATE", "ERROR_FOR_DIVISION_BY_ZERO", "NO_ENGINE_SUBSTITUTION", "NO_AUTO_VALUE_ON_ZERO"}

	number, plainText = regexp.MustCompile(`^\d+(\.\d+)?$`), regexp.MustCompile(`^[\w ,=+:/-]*$`)
)

func refuseOption(name, why, remedy string) error {
	return diagnostic.Issue{Cause: "the URL's option " + name + " " + why, Remedy: remedy}
}

// checkDriverOptions refuses those of the driver's options that could not be honoured.
func checkDriverOptions(options url.Values) error {
	for _, name := range []string{"interpolateParams", "clientFoundRows"} {
		if value := options.Get(name); value != "" && value != "1" && !strings.EqualFold(value, "true") {
			return refuseOption(name, "must be true", "Leave it out.")
		}
	}
	for _, name := range []string{"charset", "collation"} {
		if value := options.Get(name); value != "" && !strings.HasPrefix(strings.ToLower(value), "utf8mb4") {
			return refuseOption(name, "is not utf8mb4, so rare characters and emoji could not be stored", "Leave it out.")
		}
	}
	if options.Has("strict") { // The driver would panic.
		return refuseOption("strict", "is no longer the driver's", "Leave it out: every session is strict.")
	}
	return nil
}

// sessionVariables returns everySession with the variables that a URL asks for, each as SQL.
func sessionVariables(asked map[string]string) (map[string]string, error) {
	variables := maps.Clone(requiredVariables)
	for _, written := range slices.Sorted(maps.Keys(asked)) {
		name, value := strings.ToLower(written), strings.Trim(asked[written], `'"`)
		ours, fixed := requiredVariables[name]
		if !fixed {
			ours, fixed = shortSessionVariables[name]
		}
		switch {
		case name == "sql_mode":
			if err := checkModes(value); err != nil {
				return nil, err
			}
		case fixed && sameSetting(value, ours):
			continue
		case fixed:
			return nil, refuseOption(written, "must be "+ours+", on which Hongyan's transactions depend", "Leave it out.")
		case strings.Contains(name, "ssl"):
			return nil, refuseOption(written, "is another driver's", "For TLS write tls=true, or ca= and the PEM file of a private CA. Otherwise leave it out.")
		case !slices.Contains(safeVariables, name):
			return nil, refuseOption(written, "is neither the driver's nor a variable that is safe to set",
				"Leave it out: the URL takes ca, the options of go-sql-driver/mysql, sql_mode, "+strings.Join(safeVariables, ", ")+".")
		case !plainText.MatchString(value):
			return nil, refuseOption(written, "is not a plain value", "Write a number or a text, not an expression.")
		}
		if !number.MatchString(value) {
			value = "'" + value + "'"
		}
		variables[name] = value
	}
	return variables, nil
}

func sameSetting(one, other string) bool {
	plain := strings.NewReplacer("'", "", "true", "1", "on", "1", "false", "0", "off", "0")
	return plain.Replace(strings.ToLower(one)) == plain.Replace(strings.ToLower(other))
}

func checkModes(list string) error {
	strict := false
	for mode := range strings.FieldsFuncSeq(strings.ToUpper(list), func(r rune) bool { return r == ',' }) {
		if slices.Contains(strictModes, mode) {
			strict = true
		} else if !slices.Contains(safeModes, mode) {
			return refuseOption("sql_mode", "has "+mode+", which may change what a statement means", "Take that mode out, or the whole option.")
		}
	}
	if !strict {
		return refuseOption("sql_mode", "is not strict, so MySQL would cut short a value that does not fit", "Add STRICT_TRANS_TABLES, or leave the option out.")
	}
	return nil
}
